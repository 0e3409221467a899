"""Programs that copy, edit, unpack, download or remove files."""

from sayso.programs.records import (
    AFTER_FIRST,
    ALL,
    FIRST,
    INTERPRETS,
    MAKE_DIRECTORY,
    PUT,
    READS,
    REMOVE,
    RUNS,
    SECOND,
    WRITES,
    CommandPattern,
    Program,
)
lazy from sayso.programs.handlers import archives, editors, files, network, patches
lazy from sayso.programs.records import Handler, Lazy

_TARGET_FLAGS = "-t --target-directory -S --suffix"
_CURL_BODY_FLAGS = "-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file -K --config"
_CURL_VALUE_FLAGS = "-X --request -H --header -A -u --user -m --max-time -w --write-out -b -e -x --output-dir"


def _build_copier(names: str, example: str, handler: Lazy[Handler]) -> Program:
    pattern = CommandPattern("", WRITES, example, handler=handler)
    return Program(names, pattern, value_flags=_TARGET_FLAGS, abbreviable_flags="--target-directory")


PROGRAMS: tuple[Program, ...] = (
    Program("rm unlink rmdir trash", CommandPattern("", WRITES, "rm -rf a b -> a b", writes=ALL, write_kind=REMOVE)),
    Program("shred", CommandPattern("", WRITES, "shred -n 1 a -> a", writes=ALL), value_flags="-n -s"),
    Program("mkdir", CommandPattern("", WRITES, "mkdir -m 700 a -> a", writes=ALL, write_kind=MAKE_DIRECTORY),
            value_flags="-m --mode"),
    Program("touch mkfifo", CommandPattern("", WRITES, "touch -r a b -> b", writes=ALL),
            value_flags="-r --reference -d --date -t"),
    Program("truncate", CommandPattern("", WRITES, "truncate -s 0 a -> a", writes=ALL),
            value_flags="-s --size -r --reference"),
    Program("sponge dos2unix unix2dos", CommandPattern("", WRITES, "sponge a -> a", writes=ALL)),
    Program("mktemp", CommandPattern("", WRITES, "mktemp a.XXX -> a.XXX", handler=lambda: files.handle_mktemp)),
    _build_copier("cp gcp", "cp a b c/ -> c/a c/b", lambda: files.handle_copy),
    _build_copier("mv gmv", "mv a b -> a b", lambda: files.handle_move),
    _build_copier("ln link", "ln -s a b -> b", lambda: files.handle_link),
    Program(
        "install",
        CommandPattern("", WRITES, "install -d a -> a", when="-d --directory", writes=ALL, write_kind=MAKE_DIRECTORY),
        CommandPattern("", WRITES, "install -m 755 a b -> b", handler=lambda: files.handle_copy),
        value_flags=_TARGET_FLAGS + " -m --mode -o --owner -g --group",
    ),
    Program(
        "rsync scp",
        CommandPattern("", READS, "rsync -n a b", when="-n --dry-run --list-only"),
        CommandPattern("", WRITES, "rsync -a --exclude x a b/ -> b/a", handler=lambda: files.handle_rsync),
        value_flags="-e --rsh --exclude --include --exclude-from --filter -f",
        output_flags="--log-file",
    ),
    Program("chmod chown chgrp chattr chflags",
            CommandPattern("", WRITES, "chmod -x a -> a", handler=lambda: files.handle_attributes)),
    Program("dd", CommandPattern("", READS, "dd if=a of=b -> b", handler=lambda: files.handle_dd)),
    Program("split csplit", CommandPattern("", WRITES, "split -l 9 a b -> b", writes=SECOND, default_paths="x"),
            value_flags="-l -b -n -a"),
    Program("shuf iconv tree base64 less scc xmllint", CommandPattern("", READS, "shuf -o b a -> b"),
            output_flags="-o --output"),
    Program("cloc", CommandPattern("", READS, "cloc --out=a . -> a"), output_flags="--out --report-file"),
    Program("man bat", CommandPattern("", READS, "man -P 'wc -l' ls => wc -l"), command_flags="-P --pager"),
    Program("file", CommandPattern("", READS, "file a", unless="-C --compile")),
    Program("history", CommandPattern("", READS, "history 9", unless="-w -a")),
    Program("rename",
            CommandPattern("", RUNS, "rename s/a/b/ a -> a", unless="-n", writes=AFTER_FIRST, write_kind=REMOVE)),
    Program("xxd", CommandPattern("", READS, "xxd -l 9 a b -> b", writes=SECOND), value_flags="-l -s -c -g"),
    Program(
        "yq",
        CommandPattern("e|eval", WRITES, "yq e -i .a=1 a -> a", when="-i --inplace", writes=AFTER_FIRST),
        CommandPattern("", WRITES, "yq -i .a=1 a -> a", when="-i --inplace --in-place", writes=AFTER_FIRST),
        CommandPattern("", READS, "yq .a a", unless="-s --split-exp"),
    ),
    Program(
        "sd",
        CommandPattern("", READS, "sd -p a b c", when="-p --preview"),
        CommandPattern("", WRITES, "sd a b c -> c", writes=slice(2, None)),
    ),
    Program(
        "shfmt clang-format",
        CommandPattern("", WRITES, "shfmt -w a -> a", when="-w --write", writes=ALL, value_flags="-i -ln"),
        CommandPattern("", WRITES, "clang-format -i a.c -> a.c", when="-i", unless="-d -l", writes=ALL),
        CommandPattern("", READS, "shfmt -d a"),
    ),
    Program(
        "perl",
        CommandPattern("", INTERPRETS, "perl -pi -e s/a/b/ a -> a", posix=True, handler=lambda: editors.handle_perl),
        value_flags="-e -E",
        attached_flags="-i -I -M -m -F -x",
        version_flags="-v",
    ),
    Program("ed ex vi vim nvim nano emacs", CommandPattern("", RUNS, "ex -c wq a -> a", writes=ALL),
            value_flags="-c -u -S --cmd --eval"),
    Program(
        "patch",
        CommandPattern("", READS, "patch --dry-run -i a.diff", when="--dry-run --check"),
        CommandPattern("", WRITES, "patch a a.diff -> a", handler=lambda: patches.handle_patch),
        value_flags="-p --strip -i --input -F",
        output_flags="-o --output -r --reject-file",
        directory_flags="-d --directory",
    ),
    Program(
        "apply_patch applypatch",
        CommandPattern("", WRITES, "apply_patch '*** Begin Patch\n*** Delete File: a' -> a",
                       handler=lambda: patches.handle_envelope),
    ),
    Program(
        "tar gtar bsdtar",
        CommandPattern("", WRITES, "tar czf a.tgz b -> a.tgz", handler=lambda: archives.handle_tar),
        value_flags="-f --file -C --directory --exclude -T -X",
        output_flags="--index-file",
        command_flags="--to-command -I --use-compress-program",
    ),
    Program(
        "unzip",
        CommandPattern("", READS, "unzip -l a.zip", when="-l -p -t -v -Z -c"),
        CommandPattern("", WRITES, "unzip a.zip -d b -> b/…", handler=lambda: archives.handle_unzip),
        value_flags="-d -P",
    ),
    Program("zip", CommandPattern("", WRITES, "zip -r a.zip b -> a.zip", unless="-m --move", writes=FIRST)),
    Program(
        "gzip gunzip bzip2 bunzip2 xz unxz zstd",
        CommandPattern("", READS, "gzip -c a", when="-c --stdout -l --list -t --test"),
        CommandPattern("", WRITES, "gzip a -> a", writes=ALL, write_kind=PUT),
        output_flags="-o",
    ),
    Program(
        "curl",
        CommandPattern("", RUNS, "curl -d a=1 localhost", when=_CURL_BODY_FLAGS, unless="-G --get"),
        CommandPattern("", READS, "curl -sSLO localhost/a.tgz -> a.tgz", handler=lambda: network.handle_curl),
        value_flags=f"{_CURL_BODY_FLAGS} {_CURL_VALUE_FLAGS}",
        output_flags="-o --output -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --libcurl",
    ),
    Program(
        "wget",
        CommandPattern("", RUNS, "wget --post-data a=1 localhost", when="--post-data --post-file --method"),
        CommandPattern("", READS, "wget -qO- localhost", when="-O --output-document --spider"),
        CommandPattern("", WRITES, "wget -P b localhost/a -> b/a", handler=lambda: network.handle_wget),
        value_flags="-P --directory-prefix -T -t -U --header",
        output_flags="-O --output-document -o --output-file -a",
    ),
    Program("date", CommandPattern("", READS, "date +%s", unless="-s --set"),
            value_flags="-d -f -r", attached_flags="-I -v"),
    Program("hostname", CommandPattern("$", READS, "hostname -f")),
    Program("cc gcc g++ c++ clang clang++ pandoc", CommandPattern("", RUNS, "cc a.c -o a -> a"),
            output_flags="-o --output"),
    Program("openssl", CommandPattern("version|rand|dgst|sha256|base64", READS, "openssl rand -out a 16 -> a"),
            output_flags="-out -keyout", long_only=True),
)  # fmt: skip
