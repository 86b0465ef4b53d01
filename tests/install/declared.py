"""Prints the public functions that the preprocessed C on standard input declares."""

import re
import sys

BODY = re.compile(r"\{[^{}]*\}")
# A name that is also a macro stands in parentheses, and then the result's type comes before one.
GUARDED_NAME = re.compile(r"\(\s*(uni20_\w+)\s*\)\s*\(")
PLAIN_NAME = re.compile(r"\b(uni20_\w+)\s*\(")


def without_bodies(text):
    while BODY.search(text):
        text = BODY.sub(";", text)
    return text


def declared_functions(text):
    for statement in without_bodies(text).split(";"):
        name = GUARDED_NAME.search(statement) or PLAIN_NAME.search(statement)
        if name and not re.search(r"\b(static|typedef)\b", statement):
            yield name[1]


for function in set(declared_functions(sys.stdin.read())):
    if not function.startswith("uni20__"):
        print(function)
