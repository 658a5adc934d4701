"""The ways in which an editor may save a text."""

import codecs


def crlf(text):
    return text.replace("\n", "\r\n")


HARMLESS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: crlf(text).encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16LE": lambda text: codecs.BOM_UTF16_LE + crlf(text).encode("utf-16-le"),
    "UTF-16BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "no final newline": lambda text: text.rstrip().encode(),
    "tabs between words": lambda text: text.replace(": ", ":\t").replace("=", "\t=\t").encode(),
}
WRONG_ENCODING = {
    "UTF-16LE with no mark": (lambda text: text.encode("utf-16-le"), "as UTF-8"),
    "UTF-16BE with no mark": (lambda text: text.encode("utf-16-be"), "as UTF-8"),
    "UTF-32": (lambda text: text.encode("utf-32"), "as UTF-8"),
    "Latin-1": (lambda text: text.encode("latin-1", "ignore"), "as UTF-8"),
    "UTF-16, cut short": (lambda text: text.encode("utf-16")[:-1], "not valid UTF-16"),
}
