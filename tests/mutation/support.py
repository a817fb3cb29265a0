from conformance.checking import load_settings
from conformance.languages import read
from conformance.mutation.operators import load_operators
from conformance.mutation.plan import plan_mutants

WORKSHOP = load_settings("workshop", required_tools=("find_service",))
OPERATORS = {operator.id: operator for operator in load_operators()}


def mutants_of(tree, *operator_ids):
    operators = [OPERATORS[name] for name in operator_ids or OPERATORS]
    return plan_mutants(tree, read(tree), WORKSHOP, operators)


def write_copy(tree, folder):
    for name, file in tree.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(file.encode())
    return folder
