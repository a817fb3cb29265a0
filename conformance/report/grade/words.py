"""The words of the outputs of `grade`. The English text is the key."""

FRENCH = {
    "Name": "Nom",
    "Moodle id": "Identifiant Moodle",
    "Mark": "Note",
    "Marks": "Notes",
    "Out of": "Sur",
    "Remarks": "Remarques",
    "graded": "évalué",
    "unreadable": "illisible",
    "no mark": "sans note",
    "Own scorer": "Scorer de l’étudiant",
    "Your scorer": "Votre scorer",
    "Model judge": "Juge LLM",
    "{share}% of the mark": "{share}\xa0% de la note",
    "Feedback for {name}": "Retour pour {name}",
    "Your submission could not be read, so it has no mark yet.": (
        "Votre rendu n’a pas pu être lu\xa0: il n’a pas encore de note."
    ),
    "Your submission has no mark yet. Speak to your trainer.": (
        "Votre rendu n’a pas encore de note. Parlez-en à votre formateur."
    ),
    "What to fix": "À corriger",
    "What passed": "Ce qui est réussi",
    "Criterion": "Critère",
    "Trials passed": "Essais réussis",
    "Class results": "Résultats de la classe",
    "Submissions with a mark": "Rendus notés",
    "Mean": "Moyenne",
    "Median": "Médiane",
    "from {lowest} to {highest}": "de {lowest} à {highest}",
    "{marked} of {count} marked": "rendus notés\xa0: {marked} sur {count}",
    "mean {mean}/{scale}, median {median}": "moyenne {mean}/{scale}, médiane {median}",
    "To look at": "À examiner",
    "Distribution": "Répartition des notes",
    "A mark on a boundary counts in the higher band.": (
        "Une note située sur une borne compte dans la tranche supérieure."
    ),
    "Students and rules": "Étudiants et règles",
    "Students who pass": "Étudiants qui réussissent",
    "everything passes": "tout est réussi",
    "this share passes": "part réussie",
    "nothing passes": "rien n’est réussi",
    "Worksheet: line {line} ({who}) has no submission, and is unchanged.": (
        "Feuille d’évaluation\xa0: la ligne {line} ({who}) n’a pas de rendu et reste inchangée."
    ),
    "Worksheet: {name} has no mark; line {line} is unchanged.": (
        "Feuille d’évaluation\xa0: {name} n’a pas de note\xa0; la ligne {line} reste inchangée."
    ),
    "Worksheet: no single row is that of {name}; enter the mark yourself.": (
        "Feuille d’évaluation\xa0: aucune ligne ne désigne {name} à coup sûr\xa0; saisissez sa note."
    ),
    "Worksheet: the mark of {name} was {old}, and is now {new}.": (
        "Feuille d’évaluation\xa0: la note de {name} passe de {old} à {new}."
    ),
    "{path} is not as grade wrote it, so it was moved to {kept}.": (
        "{path} n’est pas tel que grade l’a écrit\xa0: il a été déplacé vers {kept}."
    ),
}
PART_NAMES = {"rules": "Rules", "scorer": "Own scorer", "judge": "Model judge"}
