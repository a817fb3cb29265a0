"""The report of `check` as SARIF to upload to GitHub code scanning."""

from conformance.checking import Settings
from conformance.model.results import Report
from conformance.report.check import sarif
from conformance.report.check.hosted import hosted_remarks
from conformance.report.json import dumps


def render(report: Report, settings: Settings) -> str:
    # GitHub ignores `suppressions`, and would open an alert for each waived finding.
    log = sarif.log(report, settings, [each for each in hosted_remarks(report, settings) if not each.waiver])
    for result in log["runs"][0]["results"]:
        del result["partialFingerprints"][sarif.LINE_HASH]  # the uploader computes it from the source
    return dumps(log)
