"""What the flags say, in each language."""

from conformance.checking.wording import Lang
from conformance.grade.results import Flag, FlagKind

_MOST_LISTED = 8
_TEXTS = {
    "several-servers": (
        "several possible servers, so no mark (pick one with --server): {}",
        "plusieurs serveurs possibles, donc pas de note (choisissez-en un avec --server) : {}",
    ),
    "judge-error": (
        "the judge gave no mark, so there is no final mark: {}",
        "le juge n'a pas donné de note, il n'y a donc pas de note finale : {}",
    ),
    "scorer-error": (
        "the student's scorer earns nothing, as it does not pass on the reference server: {}",
        "le scorer de l'étudiant ne rapporte rien, car il échoue sur le serveur de référence : {}",
    ),
    "judge-evidence": (
        "the judge's mark needs a look: {}",
        "la note du juge est à vérifier : {}",
    ),
    "undecided": (
        "what could not be decided without running the code earned nothing: {}",
        "ce qui ne peut être établi sans exécuter le code n'a rien rapporté : {}",
    ),
    "same-name": ("another submission has the same name", "un autre rendu porte le même nom"),
    "left-out": ("left out: {}", "laissé de côté : {}"),
    "hidden-code": (
        "the server also declares primitives in files that a check skips, and they were marked: {}",
        "des fichiers d'ordinaire ignorés déclarent aussi des primitives, et ont été notés : {}",
    ),
    "harmless": ("harmless edits", "modifications sans effet"),
}


def say(key: str, lang: Lang) -> str:
    english, french = _TEXTS[key]
    return french if lang == "fr" else english


def flag(kind: FlagKind, lang: Lang, *items: str) -> Flag:
    listed = [*items[:_MOST_LISTED], "…"] if len(items) > _MOST_LISTED else items
    return Flag(kind, say(kind, lang).format(", ".join(listed)))
