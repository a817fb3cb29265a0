"""Source texts in which «» marks a span."""

from conformance.model.spans import Edit
from conformance.source.tree import Tree

JAVA, PYTHON = "A.java", "shop/store.py"


def opened(name, marked):
    file = Tree.of({name: marked.replace("«", "").replace("»", "")}).files[name]
    return file, [file.span(marked.index("«"), marked.index("»") - 1)] if "«" in marked else []


def shown(file, result):
    if isinstance(result, Edit):
        return file.edited([result]).text
    if result and isinstance(result[0], Edit):
        return file.edited(result).text
    if result and isinstance(result[0], tuple):
        return [(key, file.excerpt(span)) for key, span in result]
    return [file.excerpt(span) for span in sorted(result)]
