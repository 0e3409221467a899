"""Write the table of Ruby's standard library, from real interpreters.

Usage: python scripts/ruby_stdlib.py RUBY...    (one interpreter for each minor version)

`sayso.languages.ruby.stdlib` describes the format.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

TABLE = Path(__file__).parent.parent / "src/sayso/languages/ruby/stdlib.txt"
# Prints the interpreter's version, and each row of the table as it would be for that version alone.
PROBE = r"""
require "json"
directories = RbConfig::CONFIG.values_at("rubylibdir", "rubyarchdir")
features = directories.flat_map { |dir| Dir.glob("**/*.{rb,so}", base: dir) }.map { |file| file.sub(/\.\w+$/, "") }
features += %w[rubygems thread fiber enumerator rational complex set pathname monitor]
tools = %r{^(bundler|rubygems|rdoc|irb|reline|prism|racc|syntax_suggest|did_you_mean|error_highlight|ruby_vm|enc)/}
rows = { "require" => features.grep_v(tools).uniq }
%w[
  base64 benchmark bigdecimal bigdecimal/util cgi coverage csv date delegate digest digest/sha2 english erb etc fcntl
  fileutils find forwardable io/console ipaddr logger monitor net/http objspace observer open-uri open3 openssl optparse
  ostruct pathname pp pstore pty resolv ripper securerandom set shellwords singleton socket stringio strscan tempfile
  time timeout tmpdir tsort uri weakref yaml yaml/store zlib
].each do |feature|
  require feature
rescue LoadError
  next
end
get_own_methods = ->(mod) { mod.instance_methods(false) + mod.private_instance_methods(false) }
get_added_methods = ->(mod, base) { (mod.ancestors - base.ancestors).flat_map(&get_own_methods) }
describe = lambda do |name, mod|
  rows["#{name}::"] = mod.constants
  rows["#{name}."] = get_added_methods.(mod.singleton_class, Class)
  rows["#{name}#"] = name == "Object" ? mod.ancestors.flat_map(&get_own_methods) : get_added_methods.(mod, Object)
end
Object.constants.each do |name|
  mod = Object.const_get(name)
  describe.(name.to_s, mod) if mod.is_a?(Module)
rescue LoadError, RuntimeError
  next
end
describe.("Net::HTTP", Net::HTTP)
puts JSON.generate([RUBY_VERSION[/\d+\.\d+/], rows])
"""


def main() -> None:
    runs = [subprocess.run([ruby, "-W0", "-e", PROBE], capture_output=True, check=True) for ruby in sys.argv[1:]]
    tables = dict(sorted(json.loads(run.stdout) for run in runs))
    rows: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for version, table in tables.items():
        for key, names in table.items():
            members = rows[key]
            for name in set(names):
                members[name].append(version)
    lines = [f"# Ruby {' '.join(tables)}", "# Written by scripts/ruby_stdlib.py from those interpreters."]
    for key, members in sorted(rows.items()):
        spans = {
            name: "" if len(versions) == len(tables) else f"@{versions[0]}-{versions[-1]}"
            for name, versions in members.items()
        }
        lines.append(f"{key}\t{' '.join(name + spans[name] for name in sorted(spans) if '@' not in name) or '-'}")
    TABLE.write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    main()
