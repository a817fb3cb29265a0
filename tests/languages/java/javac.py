"""Asks the real javac which sources it parses, all in one JVM."""

import subprocess

_PROGRAM = """
import com.sun.source.util.JavacTask;
import java.nio.file.*;
import java.util.*;
import javax.tools.*;

class Parse {
    public static void main(String[] arguments) throws Exception {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var manager = compiler.getStandardFileManager(null, null, java.nio.charset.StandardCharsets.UTF_8);
        var files = new ArrayList<Path>();
        for (int i = 0; i < Integer.parseInt(arguments[0]); i++) files.add(Path.of(i + ".java"));
        DiagnosticListener<JavaFileObject> listener = found -> {
            if (found.getKind() == Diagnostic.Kind.ERROR)
                System.out.println(
                    Path.of(found.getSource().getName()).getFileName() + " " + found.getCode());
        };
        var options = List.of("-proc:none", "-Xmaxerrs", "1000000");
        var sources = manager.getJavaFileObjectsFromPaths(files);
        ((JavacTask) compiler.getTask(null, manager, listener, options, null, sources)).parse();
    }
}
"""


def parse_errors(texts, folder):
    """For each text, the code of javac's first error, or None."""
    (folder / "Parse.java").write_text(_PROGRAM)
    for number, text in enumerate(texts):
        (folder / f"{number}.java").write_text(text, encoding="utf-8")
    command = ["java", "-XX:TieredStopAtLevel=1", "Parse.java", str(len(texts))]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    errors = dict(line.split() for line in reversed(output.splitlines()))
    return [errors.get(f"{number}.java") for number in range(len(texts))]
