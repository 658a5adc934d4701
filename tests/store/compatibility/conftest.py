import pytest

pytest.register_assert_rewrite("kept_stores")
