/* The words of passphrases: distinct, in lower case, and each followed by one space. */
#pragma once

enum {
	ESC_WORD_COUNT = 2048 /* 11 bits a word */
};

extern const char esc_words[];
