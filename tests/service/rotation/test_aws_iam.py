"""The aws-iam rotator, against moto, which checks signatures."""

import re
import urllib.error
import urllib.request
import uuid

import pytest
from rotation_support import kill, rotate, rotator

from escfs_harness import ENV, define, eventually, tool
from mock_server import HANG_UP, Reply


from real_servers import DIRECT, Moto, element, policy

pytestmark = pytest.mark.servers


@pytest.fixture(scope="module")
def moto():
    with Moto() as server:
        yield server


class Account:
    """A user of its own, and a relay to moto that can hold or drop one call."""

    def __init__(self, escfs, moto, serve):
        self.escfs, self.moto, self.name = escfs, moto, uuid.uuid4().hex
        self.stop_at, self.stopped, self.drops = None, False, False
        self.passes = 0  # how many times the step passes before it stops
        self.delay = 0  # how many calls with a new key are refused
        self.relay = serve(self.pass_on)
        self.options = {"env": {"AWS_ENDPOINT_URL": self.relay.url}}
        arn = element(moto.iam("CreateUser", UserName=self.name, Path="/team/"), "Arn")
        self.arn = arn
        everything = policy(Action="*", Resource="*")
        moto.iam("PutUserPolicy", UserName=self.name, PolicyName="p", PolicyDocument=everything)
        escfs.init(ENV, define(key=rotator("aws-iam", login=moto.login, userArn=arn)))

    def stops(self, moment, request):
        if self.stop_at != (moment, request.form["Action"]):
            return False
        if self.passes:
            self.passes -= 1
            return False
        self.stop_at, self.stopped = None, True
        return self.drops or self.relay.closing.wait()

    def pass_on(self, request):
        if self.stops("before", request):
            return HANG_UP
        if self.delay and self.moto.login["accessKeyId"] not in request.headers["Authorization"]:
            self.delay -= 1
            assert not self.named(), "the key was published before it worked"
            return Reply(403, "<Error><Code>InvalidClientTokenId</Code></Error>")
        onward = urllib.request.Request(self.moto.url + "/", request.body, dict(request.headers))
        try:
            reply = Reply(200, DIRECT.open(onward).read())
        except urllib.error.HTTPError as error:
            reply = Reply(error.code, error.read())
        return HANG_UP if self.stops("after", request) else reply

    def rotate(self, *arguments, **options):
        return rotate(self.escfs, *arguments, **self.options, **options)

    def interrupt(self, *step, occurrence=1):
        self.stop_at, self.passes = step, occurrence - 1
        process = self.escfs.start("env", "rotate", ENV, **self.options)
        eventually(lambda: self.stopped)
        kill(self.escfs, process)

    def state(self):
        return self.escfs.values(ENV)["key"]

    def named(self):
        return {key["accessKeyId"] for key in self.state().values() if key}

    def keys(self):
        listing = self.moto.iam("ListAccessKeys", UserName=self.name)
        return set(re.findall("<AccessKeyId>(.*?)<", listing))

    def add_key(self):
        reply = self.moto.iam("CreateAccessKey", UserName=self.name)
        return {k: element(reply, k[0].upper() + k[1:]) for k in ("accessKeyId", "secretAccessKey")}

    def accepts(self, key):
        action = "Action=ListUsers&Version=2010-05-08"
        signing = ("--aws-sigv4", "aws:amz:us-east-1:iam", "--noproxy", "*", "-s", "-d", action)
        login = f"{key['accessKeyId']}:{key['secretAccessKey']}"
        return "<ListUsersResult" in tool("curl", *signing, "-u", login, self.moto.url + "/").stdout


@pytest.fixture
def account(escfs, moto, serve):
    return Account(escfs, moto, serve)


def test_two_keys_work(account):
    seen = []
    for _ in range(3):
        account.rotate()
        seen.append(account.state()["current"])
    assert account.state()["previous"] == seen[1] and account.keys() == account.named()
    assert [account.accepts(key) for key in seen] == [False, True, True]
    account.rotate("--revoke")
    assert not any(account.accepts(key) for key in seen) and account.keys() == account.named()


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize("action", ["ListAccessKeys", "DeleteAccessKey", "CreateAccessKey"])
def test_a_kill_at_any_step_is_repaired(account, moment, action):
    account.rotate("--revoke")
    current = account.state()["current"]
    account.interrupt(moment, action)
    assert account.state()["current"] == current and account.accepts(current)
    account.rotate()
    assert account.state()["previous"] == current and account.keys() == account.named()
    assert all(account.accepts(key) for key in account.state().values())


def test_a_lost_reply_is_not_repeated_and_only_its_orphan_goes(account):
    foreign = account.add_key()["accessKeyId"]
    account.stop_at, account.drops = ("after", "CreateAccessKey"), True
    assert "CreateAccessKey" in account.rotate(status=1)
    assert [each.form["Action"] for each in account.relay.requests].count("CreateAccessKey") == 1
    assert len(account.keys()) == 2
    account.rotate()
    assert account.keys() == account.named() | {foreign}


def test_a_key_that_the_state_never_named_stays(account):
    account.rotate()
    account.add_key()
    before = account.keys()
    assert "two access keys" in account.rotate(status=1)
    assert account.keys() == before


def test_a_key_in_use_is_no_orphan(account):
    account.rotate()
    account.interrupt("before", "CreateAccessKey")
    foreign = account.add_key()
    assert account.accepts(foreign)
    assert "two access keys" in account.rotate(status=1)
    assert account.accepts(foreign)


def test_a_wrong_login_is_refused(account, escfs):
    path = 'key["fn::rotate::aws-iam"].inputs.login.secretAccessKey'
    escfs("env", "set", ENV, path, "not-the-secret", "--secret")
    output = account.rotate(status=1)
    assert "SignatureDoesNotMatch" in output and "not-the-secret" not in output


@pytest.mark.parametrize("variable", ["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_IAM"])
def test_a_user_of_another_account_is_refused(account, escfs, moto, variable):
    account.options = {"env": {variable: account.relay.url}}
    elsewhere = account.arn.replace("123456789012", "999999999999")
    escfs.edit(ENV, define(key=rotator("aws-iam", login=moto.login, userArn=elsewhere)))
    assert "the login is for the account 123456789012" in account.rotate(status=1)
    assert account.keys() == set()


def test_a_new_key_is_published_once_it_works(account):
    account.delay = 2
    account.rotate()
    assert account.delay == 0 and account.keys() == account.named()


def test_a_kill_while_a_new_key_is_awaited_does_not_lose_it(account):
    account.interrupt("after", "GetCallerIdentity", occurrence=2)
    made = account.keys()
    account.rotate()
    assert len(made) == 1 and made == account.named() == account.keys()
