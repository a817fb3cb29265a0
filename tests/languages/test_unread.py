import re

import pytest

from conformance.languages import LANGUAGES, open_tree, unread_sdks
from conformance.languages.unread import _ecosystems
from conformance.source.walk import Skips

NODE = '{"dependencies": {"@modelcontextprotocol/sdk": "^1"}}'
GO = "github.com/mark3labs/mcp-go"
KOTLIN = "io.modelcontextprotocol:kotlin-sdk"


def found(root, files, path="", skips=None):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [(sdk.package, sdk.location.line) for sdk in unread_sdks(open_tree(root / path, skips))]


@pytest.mark.parametrize(
    ("name", "text", "package", "line"),
    [
        ("package.json", NODE, "@modelcontextprotocol/sdk", 1),
        ("package.json", '\ufeff{"devDependencies": {\n"fastmcp": "3"}}', "fastmcp", 2),
        ("package.json", '{"dependencies": {"fastmcp": "3",}}', "fastmcp", 1),
        ("go.mod", f"module a\n\nrequire {GO} v0.4.0 // pinned\n", GO, 3),
        ("go.mod", f"require (\r\n\t{GO}/v2 v2.0.0\r\n)\r\n", f"{GO}/v2", 2),
        ("Cargo.toml", "[dependencies]\nrmcp.workspace = true", "rmcp", 2),
        ("Cargo.toml", "[target.'cfg(unix)'.dependencies]\nm = { package = 'rmcp' }", "rmcp", 2),
        (
            "A.csproj",
            '<PackageReference Version="1"\n Include="ModelContextProtocol"/>',
            "ModelContextProtocol",
            2,
        ),
        ("build.gradle.kts", f'implementation("{KOTLIN}:0.7.0")', KOTLIN, 1),
        (
            "gradle/libs.versions.toml",
            'm = { group = "io.modelcontextprotocol", name = "kotlin-sdk" }',
            KOTLIN,
            1,
        ),
        (
            "pom.xml",
            "<groupId>io.modelcontextprotocol</groupId>\n<artifactId>kotlin-sdk-jvm<",
            f"{KOTLIN}-jvm",
            2,
        ),
        ("Gemfile", "gem 'rake'\ngem 'mcp'", "mcp", 2),
        ("a.gemspec", 'spec.add_dependency("fast-mcp")', "fast-mcp", 1),
        ("composer.json", '{"require": {"mcp/sdk": "*"}}', "mcp/sdk", 1),
        (
            "Package.swift",
            '.package(url: "https://github.com/modelcontextprotocol/swift-sdk.git", from: "0.1.0")',
            "modelcontextprotocol/swift-sdk",
            1,
        ),
        ("pubspec.yaml", "dependencies:\n  dart_mcp: ^0.3.0", "dart_mcp", 2),
        ("mix.exs", '[{:hermes_mcp, "~> 0.1"}]', "hermes_mcp", 1),
    ],
)
def test_a_declared_sdk_is_found(tmp_path, name, text, package, line):
    assert found(tmp_path, {name: text}) == [(package, line)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", '{"name": "fastmcp", "scripts": {"fastmcp": "a"}, "keywords": ["fastmcp"]}'),
        ("package.json", '{"devDependencies": {"@modelcontextprotocol/inspector": "1"}}'),
        ("package.json", '{"dependencies": ["fastmcp"]}'),
        ("package.json", "null"),
        pytest.param("package.json", "[" * 100_000, id="nested"),
        ("package.json", b"\xff\x00\x01"),
        ("go.mod", f"module {GO}\nrequire {GO} v1.0.0 // indirect\n// require {GO} v1.0.0"),
        ("go.mod", f"exclude (\n\t{GO} v1.0.0\n)"),
        (
            "Cargo.toml",
            "[package]\nname = 'rmcp'\n[dependencies]\n# rmcp = '1'\n[dev-dependencies]\nrmcp = '1'",
        ),
        ("A.csproj", '<!--\n<PackageReference Include="ModelContextProtocol" />\n-->'),
        (
            "build.gradle",
            f'// api "{KOTLIN}:1"\napi "{KOTLIN}-client:1"\napi "io.modelcontextprotocol.sdk:mcp:1"',
        ),
        ("Gemfile", "# gem 'mcp'\ngem 'mcp-other'"),
        ("node_modules/a/package.json", NODE),
        ("tests/package.json", NODE),
    ],
)
def test_a_mention_is_no_declaration(tmp_path, name, text):
    assert found(tmp_path, {name: text}) == []


def test_what_is_left_out_of_the_walk_is_not_named(tmp_path):
    files = {"web/package.json": NODE, "pyproject.toml": "", "server.py": ""}
    assert len(found(tmp_path, files)) == 1
    assert found(tmp_path, {}, "server.py") == []
    assert found(tmp_path, {}, skips=Skips(exclude=("web/",), base=tmp_path)) == []
    assert found(tmp_path, {".gitignore": "package.json"}) == []


def test_a_link_out_of_the_project_is_not_opened(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/package.json").symlink_to(tmp_path / "package.json")
    assert found(tmp_path, {"package.json": NODE}, "project") == []


def test_an_sdk_that_is_read_has_no_row():
    patterns = [it for row in _ecosystems() if "package.json" in row.manifests for it in row.packages]
    assert not [sdk for each in LANGUAGES for sdk in each.sdks for it in patterns if re.fullmatch(it, sdk)]
