"""Turns sources into facts, without running them."""

from conformance.model.facts import Reading
from conformance.source.tree import Tree


def read(tree: Tree) -> Reading:
    """Every server in the tree. A front end is imported only when its language is there."""
    readings = []
    if tree.ending(".java"):
        from conformance.languages.java import read_java

        readings.append(read_java(tree))
    if tree.ending(".py"):
        from conformance.languages.python import read_python

        readings.append(read_python(tree))
    return Reading(
        tuple(server for reading in readings for server in reading.servers),
        (*(problem for reading in readings for problem in reading.stray_problems), *tree.unread.values()),
    )
