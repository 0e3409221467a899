"""Git."""

from sayso.programs.records import (
    ALL,
    DISCARDS,
    FIRST,
    FORCES,
    MAKE_DIRECTORY,
    READS,
    RECORDS,
    REMOVE,
    RESTORE,
    RUNS,
    WRAPS,
    WRITES,
    CommandPattern,
    Program,
)
lazy from sayso.programs.handlers import files, git, listings, patches, shells

_READ_SUBCOMMANDS = (
    "status|describe|rev-parse|ls-tree|ls-remote|cat-file|show-ref|cherry"
    "|show-branch|for-each-ref|name-rev|merge-base|merge-tree|count-objects|check-ignore|check-attr|check-ref-format"
    "|verify-commit|verify-tag|verify-pack|patch-id|var|version|help"
)
_DIFF_SUBCOMMANDS = (
    "log|show|diff|whatchanged|range-diff|diff-tree|diff-files|diff-index|shortlog|rev-list|blame|annotate"
)
_LIST_FLAGS = "-l --list --contains --no-contains --merged --no-merged --points-at"
_BRANCH_EDIT_FLAGS = "-d -D --delete -m -M --move -c -C --copy -u --set-upstream-to --unset-upstream --edit-description"
_COMMIT_FLAGS = (
    "-m --message -F --file -C -c --reuse-message --reedit-message --author --date --fixup --squash -t --template "
    "--trailer --cleanup --pathspec-from-file"
)
_HISTORY_NOTE = "permanently deletes history"
_CLONE_FLAGS = "-b --branch --depth -o --origin --reference --filter -c --config -j --template"

_GIT = Program(
    "git",
    CommandPattern(_READ_SUBCOMMANDS, READS, "git -C a status"),
    CommandPattern("ls-files", READS, "git ls-files src", lister=lambda: listings.list_operands),
    CommandPattern("diff", READS, "git diff --name-only -- src",
                   when="--name-only", unless="--output", lister=lambda: listings.list_changed_paths),
    CommandPattern(_DIFF_SUBCOMMANDS, READS, "git diff --output=a -> a",
                   output_flags="--output", value_flags="-S -G --grep"),
    CommandPattern("$", READS, "git"),
    CommandPattern("add", READS, "git add -n .", when="-n --dry-run"),
    CommandPattern("add", RECORDS, "git add -A"),
    CommandPattern("commit", READS, "git commit --dry-run",
                   when="--dry-run", value_flags=_COMMIT_FLAGS, attached_flags="-S -u"),
    CommandPattern("commit", RECORDS, "git commit -am fix", value_flags=_COMMIT_FLAGS, attached_flags="-S -u"),
    CommandPattern("grep", READS, "git grep -l a src",
                   when="-l --name-only", unless="-O", value_flags="-e", lister=lambda: listings.list_searched_paths),
    CommandPattern("grep", READS, "git grep -n a", unless="-O --open-files-in-pager", value_flags="-e"),
    CommandPattern("branch", RECORDS, "git branch -d a", when=_BRANCH_EDIT_FLAGS),
    CommandPattern("branch|tag", READS, "git tag -l 'v*'", when=_LIST_FLAGS, unless="-d --delete"),
    CommandPattern("branch|tag $", READS, "git branch -avv --sort -committerdate"),
    CommandPattern("stash list|show", READS, "git stash list", output_flags="--output"),
    CommandPattern("stash drop|clear", DISCARDS, "git stash drop", note="throws away stashed work"),
    CommandPattern("stash", RECORDS, "git stash -u",
                   value_flags="-m --message", handler=lambda: git.handle_clean_or_stash),
    CommandPattern("remote|notes|submodule $", READS, "git remote -v"),
    CommandPattern("remote show|get-url", READS, "git remote get-url origin"),
    CommandPattern("worktree|notes|submodule|lfs|sparse-checkout list|show|status|summary|ls-files|env", READS,
                   "git worktree list"),
    CommandPattern("bisect|rerere log|visualize|status|diff", READS, "git bisect log"),
    CommandPattern("reflog expire|delete|drop", DISCARDS, "git reflog expire --all",
                   unless="-n --dry-run", note=_HISTORY_NOTE),
    CommandPattern("reflog", READS, "git reflog -5"),
    CommandPattern("symbolic-ref * $", READS, "git symbolic-ref HEAD", unless="-d --delete"),
    CommandPattern("hash-object|fsck", READS, "git hash-object a", unless="-w --lost-found"),
    CommandPattern("archive", READS, "git archive -o a.tar HEAD -> a.tar", output_flags="-o --output"),
    CommandPattern("format-patch", READS, "git format-patch --stdout -1", when="--stdout"),
    CommandPattern("format-patch", WRITES, "git format-patch -1 -o a -> a", when="-o", output_flags="-o"),
    CommandPattern("config", RECORDS, "git config user.name me",
                   value_flags="-f --file --type --default", handler=lambda: git.handle_config),
    CommandPattern("push|clean|rm|mv|fetch", READS, "git push --dry-run", when="--dry-run"),
    CommandPattern("push|clean|rm|mv", READS, "git clean -nd", when="-n", value_flags="-e -o"),
    CommandPattern("push", FORCES, "git push -f",
                   when="-f --force --force-with-lease --mirror --prune", value_flags="-o"),
    CommandPattern("push", RECORDS, "git push -u origin a",
                   value_flags="-o --push-option", handler=lambda: git.handle_push),
    CommandPattern("reset", DISCARDS, "git reset --hard", when="--hard"),
    CommandPattern("clean", DISCARDS, "git clean -fd",
                   value_flags="-e --exclude", handler=lambda: git.handle_clean_or_stash),
    CommandPattern("checkout|switch|checkout-index", DISCARDS, "git switch -f a",
                   when="-f --force --discard-changes", value_flags="-b -B -c -C"),
    CommandPattern("checkout", DISCARDS, "git checkout -p", when="-p --patch", value_flags="-b -B"),
    CommandPattern("checkout", RECORDS, "git checkout HEAD~1 -- a -> a",
                   value_flags="-b -B --orphan", handler=lambda: git.handle_checkout),
    CommandPattern("restore", RECORDS, "git restore --staged a",
                   when="-S --staged", unless="-W --worktree", value_flags="-s --source"),
    # So that a grant for `git restore` does not grant discarding work.
    CommandPattern("restore $", RECORDS, "git restore", unless="-W --worktree --pathspec-from-file"),
    CommandPattern("restore", DISCARDS, "git restore a -> a",
                   value_flags="-s --source", handler=lambda: git.handle_restore),
    CommandPattern("read-tree", DISCARDS, "git read-tree --reset -u HEAD", when="-u"),
    CommandPattern("worktree remove", DISCARDS, "git worktree remove -f a",
                   when="-f --force", handler=lambda: git.handle_worktree_remove),
    CommandPattern("submodule deinit", DISCARDS, "git submodule deinit -f a", when="-f --force"),
    CommandPattern("rm", RECORDS, "git rm --cached a -> a", when="--cached", writes=ALL, write_kind=RESTORE),
    CommandPattern("update-index", RECORDS, "git update-index --skip-worktree a -> a", writes=ALL, write_kind=RESTORE),
    CommandPattern("rm", WRITES, "git rm -r a -> a", writes=ALL, write_kind=REMOVE),
    CommandPattern("mv", WRITES, "git mv a b -> a b", handler=lambda: files.handle_move),
    CommandPattern("apply", READS, "git apply --check a.diff",
                   when="--check --stat --numstat --summary", unless="--apply"),
    CommandPattern("apply", WRITES, "git apply a.diff -> …",
                   value_flags="-p --directory --exclude --include", handler=lambda: patches.handle_git_apply),
    CommandPattern("clone", RUNS, "git clone x/a.git -> a", value_flags=_CLONE_FLAGS, handler=lambda: git.handle_clone),
    CommandPattern("init", RECORDS, "git init -b main a -> a",
                   value_flags="-b --initial-branch", writes=ALL, write_kind=MAKE_DIRECTORY),
    CommandPattern("bundle create", WRITES, "git bundle create a HEAD -> a", writes=FIRST),
    CommandPattern("bisect run", RECORDS, "git bisect run ls -l => ls -l", command_index=0),
    CommandPattern("submodule foreach", WRAPS, "git submodule foreach 'ls -l' => ls -l",
                   posix=True, hides_status=True, handler=lambda: shells.follow_joined_operands),
    CommandPattern("rebase", RECORDS, "git rebase -x 'ls -l' main => ls -l",
                   value_flags="-x", handler=lambda: git.handle_rebase),
    CommandPattern("filter-branch|filter-repo", DISCARDS, "git filter-repo --path a", note=_HISTORY_NOTE),
    CommandPattern(
        "branch|tag|switch|merge|cherry-pick|revert|pull|fetch|reset|am|worktree|remote|notes|submodule|bisect|gc"
        "|update-ref|symbolic-ref|commit-tree|sparse-checkout|prune|repack|read-tree",
        RECORDS,
        "git switch -c a",
        value_flags="-m --message",
    ),
    global_flags="-C -c --git-dir --work-tree --namespace --config-env",
    directory_flags="-C --work-tree",
    value_flags="--sort --format",
    command_flags="--upload-pack --receive-pack --exec",
    abbreviable_flags=(
        "--force --force-with-lease --hard --no-verify --delete --mirror --discard-changes --output --edit "
        "--edit-description"
    ),
    expands_globs=True,
    aliases={"stage": "add"},
    version_flags="-v",
    handler=lambda: git.handle_settings,
)  # fmt: skip
PROGRAMS: tuple[Program, ...] = (_GIT,)
