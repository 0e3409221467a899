"""Shell builtins and common filters. Nearly every command loads this table, so it is short."""

from sayso.programs.records import OPAQUE, READS, SECOND, WRAPS, WRITES, CommandPattern, Program
lazy from sayso.programs.handlers import editors, files, listings, searches, shells

_BUILTINS = """
    : [ test true false echo printf pwd cd pushd popd dirs export local declare typeset readonly unset set shopt shift
    read mapfile readarray getopts let exit return break continue wait jobs disown type hash umask ulimit times help
    unalias compgen caller
"""
_READ_ONLY_PROGRAMS = """
    cat tac head tail wc dir vdir zgrep zcat bzcat xzcat ag ack cut tr nl rev fold fmt column paste
    join comm cmp diff diff3 colordiff expand unexpand od hexdump strings stat du df basename dirname realpath
    readlink which whereis whoami id groups uname arch nproc uptime free ps pgrep pidof pstree lsof ss netstat printenv
    locale getconf getent tty tput clear sleep seq yes expr bc cal factor numfmt tsort jq md5 md5sum shasum sha1sum
    sha256sum sha512sum b2sum cksum more eza exa tokei shellcheck hadolint actionlint yamllint
    sw_vers lsb_release lscpu lsblk nm objdump readelf otool dig nslookup host uuidgen pbpaste who zipinfo
    top vmstat vm_stat iostat ldd diffstat envsubst sdiff sum sha224sum sha384sum pr look w last lsmod ping tldr
"""
_LIST_FLAGS = "-l --files-with-matches --files-without-match --files"

PROGRAMS: tuple[Program, ...] = (
    Program(_BUILTINS + _READ_ONLY_PROGRAMS, CommandPattern("", READS, "wc -l a")),
    Program("ls", CommandPattern("", READS, "ls a", lister=lambda: listings.list_files)),
    Program(
        "grep egrep fgrep rg",
        CommandPattern("", READS, "grep -rl a src", when=_LIST_FLAGS, lister=lambda: listings.list_searched_paths),
        CommandPattern("", READS, "rg --pre 'unzip -p' a => unzip -p"),
        value_flags="-e --regexp -f --file -g --glob -t --type -m -A -B -C --include --exclude --exclude-dir",
        command_flags="--pre",
    ),
    Program("sort", CommandPattern("", READS, "sort -o out a -> out"), output_flags="-o --output",
            value_flags="-k -t -S -T", command_flags="--compress-program", abbreviable_flags="--output"),
    Program("uniq", CommandPattern("", READS, "uniq -f 1 a out -> out", writes=SECOND), value_flags="-f -s -w"),
    Program("tee", CommandPattern("", WRITES, "tee -a a b -> a b", handler=lambda: files.handle_tee)),
    Program(
        "sed gsed",
        CommandPattern("", READS, "sed -i.bak s/a/b/ a -> a a.bak", handler=lambda: editors.handle_sed),
        value_flags="-e --expression -f --file -l --line-length",
        attached_flags="-i -I",
        abbreviable_flags="--in-place --expression",
    ),
    Program(
        "awk gawk mawk nawk",
        CommandPattern("", READS, "awk -i inplace '{print}' a -> a",
                       unless="-o -p -d -l -E", handler=lambda: editors.handle_awk),
        value_flags="-F -v -f --file -e --source -i --include",
    ),
    Program(
        "find gfind",
        CommandPattern("", READS, "find docs -name '*.md' -delete -> docs/**/*.md",
                       handler=lambda: searches.handle_find),
    ),
    Program(
        "xargs",
        CommandPattern("", WRAPS, "echo a b | xargs -n 1 rm => rm a b",
                       posix=True, hides_status=True, handler=lambda: searches.handle_xargs),
        value_flags="-a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-procs --max-chars",
        attached_flags="-i -e -l",
    ),
    # The shell follows these itself, unless their code cannot be read.
    Program("eval source .",
            CommandPattern("", OPAQUE, "source gone.sh", posix=True, handler=lambda: shells.handle_unreadable_code)),
    Program("alias", CommandPattern("", READS, "alias i='npm ci' => npm ci", handler=lambda: shells.handle_alias)),
)  # fmt: skip
