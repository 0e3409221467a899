"""The programs of the stacks whose checks are not in the catalogue."""

from sayso.programs.records import (
    ADDS,
    ALL,
    INSTALLS,
    INTERPRETS,
    PUBLISHES,
    READS,
    RUNS,
    WRITES,
    CommandPattern,
    Program,
)

DART: tuple[Program, ...] = (
    Program(
        "dart flutter",
        CommandPattern("pub deps|outdated", READS, "dart pub deps"),
        CommandPattern("pub add|remove", ADDS, "flutter pub add a"),
        CommandPattern("pub publish", PUBLISHES, "dart pub publish", unless="-n --dry-run"),
        CommandPattern("pub", INSTALLS, "dart pub get"),
        CommandPattern("format", WRITES, "dart format a -> a",
                       unless="-o --output", writes=ALL, value_flags="-l --line-length"),
        manager="pub",
    ),
)  # fmt: skip

DOTNET: tuple[Program, ...] = (
    Program(
        "dotnet nuget",
        CommandPattern("list|help", READS, "dotnet list package"),
        CommandPattern("nuget push", PUBLISHES, "dotnet nuget push a.nupkg"),
        CommandPattern("push", PUBLISHES, "nuget push a.nupkg"),
        CommandPattern("add|remove|restore|install|new", INSTALLS, "dotnet add package a"),
        CommandPattern("build|publish|pack", RUNS, "dotnet publish -o a -> a", output_flags="-o --output"),
        version_flags="--info --list-sdks",
        runs_tasks=True,
    ),
)

ELIXIR: tuple[Program, ...] = (
    Program(
        "mix",
        CommandPattern("deps|deps.tree|hex.info|hex.outdated|help", READS, "mix deps"),
        CommandPattern("deps.get|deps.update|new", INSTALLS, "mix deps.get"),
        CommandPattern("hex.publish", PUBLISHES, "mix hex.publish", unless="--dry-run"),
        CommandPattern("format", RUNS, "mix format a.ex -> a.ex", unless="--check-formatted", writes=ALL),
        manager="mix",
        runs_tasks=True,
    ),
    Program("elixir iex", CommandPattern("", INTERPRETS, "elixir a.exs", posix=True), version_flags="-v"),
)

JVM: tuple[Program, ...] = (
    Program(
        "mvn mvnw",
        CommandPattern("deploy|release:perform", PUBLISHES, "mvn deploy"),
        CommandPattern("* deploy", PUBLISHES, "./mvnw clean deploy"),
        CommandPattern("dependency:tree|help:effective-pom $", READS, "mvn dependency:tree"),
        value_flags="-pl -f -P -s -T",
        long_only=True,
        manager="maven",
        runs_tasks=True,
        version_flags="-v",
        has_local_launcher=True,
    ),
    Program(
        "gradle gradlew",
        CommandPattern("publish|publishPlugins", PUBLISHES, "gradle publish"),
        CommandPattern("* publish", PUBLISHES, "./gradlew build publish"),
        directory_flags="-p --project-dir",
        manager="gradle",
        runs_tasks=True,
        version_flags="-v",
        has_local_launcher=True,
    ),
    Program("sbt", CommandPattern("publish|publishSigned", PUBLISHES, "sbt publish"), manager="sbt"),
    Program("lein", CommandPattern("deploy", PUBLISHES, "lein deploy"), manager="leiningen"),
    Program("java", CommandPattern("", INTERPRETS, "java -jar a.jar", posix=True), version_flags="-version"),
    Program("javac kotlinc", CommandPattern("", RUNS, "javac -d a A.java -> a"),
            output_flags="-d", long_only=True, version_flags="-version"),
)  # fmt: skip

PHP: tuple[Program, ...] = (
    Program(
        "composer",
        CommandPattern("show|outdated|why|validate|licenses|search", READS, "composer show"),
        CommandPattern("require|remove", ADDS, "composer require a/b"),
        CommandPattern("install|update|init|create-project", INSTALLS, "composer install"),
        directory_flags="-d --working-dir",
        manager="composer",
        runs_tasks=True,
    ),
    Program(
        "php",
        CommandPattern("", READS, "php -l a.php", when="-l", posix=True),
        CommandPattern("", INTERPRETS, "php a.php", posix=True),
        value_flags="-r -d",
        version_flags="-v",
    ),
    Program("phpunit phpstan pest"),
)

SWIFT: tuple[Program, ...] = (
    Program(
        "swift",
        CommandPattern("package describe|show-dependencies|dump-package", READS, "swift package describe"),
        CommandPattern("package init|resolve|update", INSTALLS, "swift package resolve"),
        directory_flags="--package-path",
        runs_tasks=True,
    ),
    Program(
        "pod",
        CommandPattern("trunk push", PUBLISHES, "pod trunk push"),
        CommandPattern("install|update|init", INSTALLS, "pod install"),
        manager="cocoapods",
    ),
    Program("xcodebuild", version_flags="-version"),
)
