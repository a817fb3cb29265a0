"""What students read in Moodle: a comment beside their mark, and their page as a feedback file."""

import html
import io
import re
import zipfile
from collections.abc import Iterable

from conformance.checking.translation import Words
from conformance.grade.results import Grades, Submission
from conformance.report.check.remarks import gravest_first, remarks
from conformance.report.grade.summary import own_concerns
from conformance.report.terminal import clipped, place, safe

_MOST_POINTS = 10
_LONGEST_POINT = 500
# A spreadsheet that cuts cells at the other separator would start a formula here.
_FORMULA = re.compile(r"(?<=[;,])[\s=+\-@\uff1d\uff0b\uff0d\uff20]+")


def comment(submission: Submission, grades: Grades, encoding: str) -> str:
    """One line of HTML that the worksheet's encoding can hold."""
    say = Words(grades.lang)
    found = remarks(submission.report, grades.settings) if submission.report else []
    points = own_concerns(submission, say)
    points += [
        f"{each.headline(say)} ({place(each.location)})" for each in gravest_first(found, grades.settings)
    ]
    if len(points) > _MOST_POINTS:
        points[_MOST_POINTS:] = [say("Your feedback page has the rest.")]
    items = "".join(f"<li>{html.escape(clipped(safe(each), _LONGEST_POINT))}</li>" for each in points)
    text = f"<p>{say.label('Mark')} {say.number(submission.mark or 0)}/{say.number(grades.scale)}</p>"
    text += f"<ul>{items}</ul>" if items else ""
    return _FORMULA.sub(_as_references, text.encode(encoding, "xmlcharrefreplace").decode(encoding))


def _as_references(found: re.Match[str]) -> str:
    return "".join(each if each.isspace() else f"&#{ord(each)};" for each in found[0])


def feedback_zip(pages: Iterable[tuple[str, str, bytes]]) -> bytes:
    """From a file stem, the id that the download gave (a student's or a group's) and a page."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for stem, moodle_id, page in pages:
            # Moodle takes the id from after the first underscore. Before 4.1 it needs the last one too.
            folder = f"{stem.replace('_', '-')}_{moodle_id}_assignsubmission_file_"
            archive.writestr(zipfile.ZipInfo(f"{folder}/feedback.html"), page, zipfile.ZIP_DEFLATED)
    return data.getvalue()
