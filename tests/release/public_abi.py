"""Reduces two of abidw's descriptions, in place, to what a program built for the first relies on.

Usage: public_abi.py RELEASE.xml CURRENT.xml

abidiff's own suppressions allow too much. One that lets a struct grow at its end also hides
swapped members, and --headers-dir takes a private header for the public one of the same name.
"""

import sys
from xml.etree import ElementTree


def structs(tree):
    return [*tree.iter("class-decl"), *tree.iter("union-decl")]


def hide_opaque_types(tree):
    """A struct that no public header defines becomes a bare declaration."""
    for struct in structs(tree):
        if "include/uni20/" not in struct.get("filepath", ""):
            struct[:] = []
            struct.attrib.pop("size-in-bits", None)
            struct.set("is-declaration-only", "yes")


def growing_structs(tree):
    for struct in structs(tree):
        first = struct.find("data-member/var-decl")
        if first is not None and first.get("name") == "struct_size":
            yield struct


def hide_growth(tree, release):
    """Drops the members past a struct's size in the release.

    A member in the release's padding stays, and is reported: struct_size cannot tell whether a
    caller has set it.
    """
    sizes = {each.get("name"): int(each.get("size-in-bits")) for each in growing_structs(release)}
    for struct in growing_structs(tree):
        size = sizes.get(struct.get("name"))
        if size and int(struct.get("size-in-bits")) > size:
            struct[:] = [each for each in struct if int(each.get("layout-offset-in-bits")) < size]
            struct.set("size-in-bits", str(size))


def undescribed_functions(tree):
    """abidiff compares a function without debugging information by its name alone."""
    symbols = {each.get("name") for each in tree.iterfind("elf-function-symbols/elf-symbol")}
    return symbols - {each.get("elf-symbol-id") for each in tree.iter("function-decl")}


def main():
    trees = {path: ElementTree.parse(path) for path in sys.argv[1:]}
    release, current = trees.values()
    hide_growth(current, release)
    for path, tree in trees.items():
        if missing := undescribed_functions(tree):
            sys.exit(f"{path}: no debugging information describes {', '.join(sorted(missing))}")
        hide_opaque_types(tree)
        tree.write(path)


if __name__ == "__main__":
    main()
