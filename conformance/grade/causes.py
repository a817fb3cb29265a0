"""Why a submission could not be read, in the language of the grades.

The layers below say it in English, in phrases that are joined with file names and a parser's own words.
Each phrase is translated where it stands, and the rest is left as it is.
"""

import re
from functools import partial

from conformance.checking.wording import Lang

_SLOTS = {"{n}": r"(\d+(?:,\d{3})*)", "{}": r"(.+?)"}  # a number, and any text
# A phrase comes before those that it contains.
_FRENCH = {
    "no MCP server found:": "aucun serveur MCP trouvé :",
    "no MCP server could be read:": "aucun serveur MCP n'a pu être lu :",
    "no supported framework is used in its {n} source files": (
        "aucun de ses {} fichiers sources n'utilise un framework pris en charge"
    ),
    "no supported framework is used in its 1 source file": (
        "son seul fichier source n'utilise aucun framework pris en charge"
    ),
    "it holds no Java or Python source outside tests and build output": (
        "le rendu ne contient aucune source Java ou Python, hors tests et fichiers générés"
    ),
    "once the configured excludes are left out": "une fois appliquées les exclusions configurées",
    "it could not be unpacked:": "le rendu n'a pas pu être décompressé :",
    "it holds no file": "le rendu ne contient aucun fichier",
    "it holds more than {n} bytes once unpacked": "le rendu dépasse {} octets une fois décompressé",
    "it holds more than {n} files": "le rendu contient plus de {} fichiers",
    "its folders are nested more than {n} deep": "ses dossiers sont imbriqués sur plus de {} niveaux",
    "archives are nested more than {n} deep": "les archives sont imbriquées sur plus de {} niveaux",
    "RAR archives are not read; use zip or tar.gz": "le format RAR n'est pas lu ; utilisez zip ou tar.gz",
    "7z archives are not read; use zip or tar.gz": "le format 7z n'est pas lu ; utilisez zip ou tar.gz",
    "the archive is an empty file": "l'archive est un fichier vide",
    "the archive is damaged or cut short": "l'archive est endommagée ou tronquée",
    "the archive is protected by a password": "l'archive est protégée par un mot de passe",
    "the archive uses a feature that is not read": "l'archive utilise une fonction non prise en charge",
    "the archive is not compressed with Deflate, the usual method of zip": (
        "l'archive n'est pas compressée avec Deflate, la méthode habituelle de zip"
    ),
    "the archive unpacks to more than {n} times its size": (
        "une fois décompressée, l'archive dépasse {} fois sa taille"
    ),
    "the path '{}' leads out of the archive": "le chemin '{}' sort de l'archive",
    "(at {})": "(fichier {})",
    "a link, which is not followed": "un lien, qui n'est pas suivi",
    "a link that leads out of the project": "un lien qui sort du projet",
    "not a regular file": "ce n'est pas un fichier ordinaire",
    "Permission denied": "accès refusé",
    "permission denied": "accès refusé",
    "File name too long": "nom de fichier trop long",
    "No space left on device": "le disque est plein",
    "{n} bytes, and max-file-size is {n}": "{} octets, alors que max-file-size vaut {}",
    "{n} source files, and max-files is {n}: reading stopped here": (
        "{} fichiers sources, alors que max-files vaut {} : la lecture s'est arrêtée ici"
    ),
    "unknown encoding '{}'": "encodage '{}' inconnu",
    "byte 0x{} is not valid": "l'octet 0x{} n'est pas valide en",
    "NUL byte": "octet nul",
    "too deeply nested or too large to parse": "trop imbriqué ou trop volumineux pour être analysé",
    "'<' nested too deeply": "'<' trop imbriqués",
    "{n} files stopped a parser": "fichiers ayant arrêté un analyseur : {}",
    "the analysis ": "l'analyse ",
    "the parser ": "l'analyseur ",
    "took too long": "a pris trop de temps",
    "crashed or ran out of memory": "a planté ou manqué de mémoire",
    "ran out of memory": "a manqué de mémoire",
    "met too deep a nesting": "a rencontré une imbrication trop profonde",
    "internal fault": "erreur interne",
}


def translated(cause: str, lang: Lang) -> str:
    if lang != "fr":
        return cause
    for english, french in _FRENCH.items():
        pattern = re.escape(english)
        for slot, group in _SLOTS.items():
            pattern = pattern.replace(re.escape(slot), group)
        cause = re.sub(pattern, partial(_filled, french), cause)
    return cause


def _filled(french: str, found: re.Match[str]) -> str:
    """A comma in a French number would be read as a decimal mark."""
    values = (
        each.replace(",", " ") if re.fullmatch(_SLOTS["{n}"], each) else each for each in found.groups()
    )
    return french.format(*values)
