"""`init`: set a project up."""

import json
import os
import shlex
from pathlib import Path

import click

from conformance.checking import check_sources
from conformance.checking.config import FILE_NAME, config_in, find_config
from conformance.checking.settings import load_settings
from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.cli.outputs import lang_option
from conformance.model.errors import UsageError
from conformance.report.terminal import safe
from conformance.source.paths import relative_path
from conformance.source.writing import check_destination, write_whole

_PROFILE = "recommended"
_BASELINE = "conformance-baseline.json"
_GITHUB = """\
name: MCP conformance

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/mcp-conformance@REVISION
        with:
          paths: {path}
"""
_GITLAB = """\
mcp-conformance:
  stage: test
  image: python:3.13
  before_script:
    - pip install "git+https://github.com/OWNER/mcp-conformance@REVISION"
  script:
    - {command}
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
"""
_CI = {
    "github": (".github/workflows/mcp-conformance.yml", _GITHUB),
    "gitlab": (".gitlab-ci.yml", _GITLAB),
}


@click.command("init")
@click.argument("path", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--baseline", is_flag=True, help=f"Also accept today's findings, in {_BASELINE}.")
@click.option("--ci", type=click.Choice(list(_CI)), help="Also write the CI file of this service.")
@lang_option
def command(*, path: Path, baseline: bool, ci: str | None, lang: Lang | None) -> None:
    """Write a configuration for the project in PATH. No file is overwritten."""
    if existing := config_in(path):
        raise UsageError(f"{existing}: the project has a configuration already; nothing was written")
    above = find_config(path)
    say = Words(lang or "en")
    texts = {path / FILE_NAME: _config(say) + f'baseline = "{_BASELINE}"\n' * baseline}
    if ci:
        texts |= _ci_file(ci, path, say)
    files = [*texts, *[path / _BASELINE] * baseline]
    if taken := next(filter(os.path.lexists, files), None):
        raise UsageError(f"{taken}: the file exists already; nothing was written")
    check_destination(path / FILE_NAME)
    if baseline:  # first, since it is what may be refused
        check_sources([path], load_settings(_PROFILE), write_baseline=path / _BASELINE)
    for file, text in texts.items():
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"{file}: could not be written: {error.strerror}") from None
        write_whole(file, text)
    for file in files:
        click.echo(safe(say("wrote {file}", file=str(file))))
    if above:
        click.echo(
            safe(
                say(
                    "{file} no longer applies to this folder, unless `extend` names it",
                    file=relative_path(above),
                )
            )
        )
    if ci:
        click.echo(say("replace OWNER and REVISION in the CI file"))


def _config(say: Words) -> str:
    advice = say("`mcp-conformance rules` lists the rules, and `mcp-conformance check .` runs them.")
    language = "" if say.lang == "en" else f'lang = "{say.lang}"\n'
    return f'# {advice}\nformat-version = 1\nprofile = "{_PROFILE}"\n{language}'


def _ci_file(service: str, path: Path, say: Words) -> dict[Path, str]:
    """At the top of the repository, where the service looks for it."""
    folder = path.resolve()
    top = next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), folder)
    project = "." if folder == top else f"./{folder.relative_to(top).as_posix()}"
    line = f"mcp-conformance check {shlex.quote(project)} --report gitlab=code-quality.json"
    name, template = _CI[service]
    advice = say("Replace OWNER and REVISION with the source of mcp-conformance that you trust.")
    text = f"# {advice}\n" + template.format(
        path=json.dumps(project, ensure_ascii=False), command=json.dumps(line, ensure_ascii=False)
    )
    return {Path(relative_path(top / name)): text}
