import pytest

from sayso.languages.core.facts import EnvAccess
from sayso.languages.node.analyzer import NodeAnalyzer
from sayso.tree.views import Blob, CommitTree, Overlay


def list_required_keys(code):
    tree = Overlay(CommitTree(".", None), {"a.ts": Blob(code.encode())})
    return {use.key for use in NodeAnalyzer(tree).get_env_uses("a.ts") if use.access is EnvAccess.REQUIRED}


@pytest.mark.parametrize(
    "code",
    [
        "export const key = process.env.API_KEY;",
        "new Client({ key: process.env['API_KEY']! });",
        "fetch(`${import.meta.env.API_KEY}/a`);",
        "const NAME = 'API_KEY';\nuse(process.env[NAME]);",
        "const { API_KEY: key, PORT = 80 } = process.env;\nuse(key);",
        "import { env } from 'node:process';\nuse(env.API_KEY);",
        "const { env } = process;\nuse(env.API_KEY);",
        "const vars = process.env;\nuse(vars.API_KEY);",
        "if (!process.env.API_KEY) { console.error('unset'); process.exit(1); }",
        "const key = process.env.API_KEY;\nif (key === undefined || other) throw new Error();",
        "const key = process.env.API_KEY?.trim();\nif (!key) throw new Error();",
        "const key = process.env.API_KEY ?? fail('unset');",
        "const key = process.env.API_KEY || (() => { throw new Error(); })();",
        "assert(process.env.API_KEY);",
        "function need(name) { const v = process.env[name]; if (!v) throw name; return v; }\nneed('API_KEY');",
        "for (const name of ['API_KEY']) if (!process.env[name]) throw name;",
        "const unset = ['API_KEY'].filter((name) => !process.env[name]);\nif (unset.length) throw unset;",
        "function need(all) { for (const key of all) if (!process.env[key]) throw key; }\nneed(['API_KEY']);",
        "requireEnv('API_KEY');",
        "envsafe({ API_KEY: str(), PORT: port({ default: 80 }) });",
        "envSchema({ schema: { required: ['API_KEY'], properties: { API_KEY: {}, PORT: {} } } });",
        "type({ API_KEY: 'string', PORT: 'string = \"80\"' }).assert(process.env);",
        "config.getOrThrow('API_KEY');",
        "use(Deno.env.get('API_KEY'));",
        "import { API_KEY } from '$env/static/private';",
        "const vars = z.object({ API_KEY: z.string(), PORT: z.number().default(1) });\nvars.safeParse(process.env);",
        "v.parse(v.object({ API_KEY: v.string(), PORT: v.optional(v.string()) }), process.env);",
        "Joi.object({ API_KEY: Joi.string().required(), PORT: Joi.number() }).unknown().validate(process.env);",
        "cleanEnv(process.env, { API_KEY: str(), PORT: port({ default: 80 }) });",
        "createEnv({ server: { API_KEY: z.string(), A_URL: z.url().optional() }, "
        "runtimeEnv: { API_KEY: process.env.API_KEY, A_URL: process.env.A_URL } });",
        "z.object({ API_KEY: z.string(), A_URL: z.url().optional() }).parse({ A_URL: process.env.A_URL });",
    ],
)
def test_a_required_key(code):
    assert list_required_keys(code) == {"API_KEY"}


@pytest.mark.parametrize(
    "code",
    [
        "const port = Number(process.env.PORT) || 3000;",
        "const level = process.env.LEVEL ?? 'info';",
        "const isOn = process.env.FLAG === '1';",
        "if (process.env.API_KEY) use(process.env.API_KEY);",
        "const key = process.env.API_KEY;\nif (!key) return;\nuse(key);",
        "const hosts = process.env.HOSTS?.split(',');",
        "const style = process.env.LOG_STYLE;\nmakeLogger({ style });",
        "function open({ url = process.env.REPLICA_URL }) { if (url) use(url); }",
        "if (process.env.FORBIDDEN) throw new Error();",
        "process.env.API_KEY = 'a';\ndelete process.env.OTHER_KEY;",
        "const old = process.env.API_KEY;\nafter(() => { process.env.API_KEY = old; });",
        "use(process.env.NODE_ENV, process.env.npm_package_version, import.meta.env.BASE_URL);",
        "const read = (name, fallback) => process.env[name] ?? fallback;\nread('API_KEY', 'a');",
        "// use(process.env.API_KEY)\nconst text = `process.env.API_KEY`;",
        "z.object({ API_KEY: z.string() }).parse(body.env);",
    ],
)
def test_a_key_that_may_be_unset(code):
    assert list_required_keys(code) == set()


def test_a_key_that_an_interface_declares_is_known(make_stop_lister):
    list_stops = make_stop_lister({"env.d.ts": "interface ImportMetaEnv {\n  readonly VITE_API: string\n}\n"})
    assert list_stops({"a.ts": "fetch(import.meta.env.VITE_API);\nfetch(import.meta.env.VITE_CDN);"}) == [
        "env VITE_CDN"
    ]


def test_a_key_passed_to_a_helper_in_another_file(make_stop_lister):
    helpers = """
        export function need(key) { const value = process.env[key]; if (!value) throw key; return value; }
        export const maybe = (key) => process.env[key] ?? 'none';
        export const shout = (word) => word + process.env.MARK;
    """
    code = "import { need, maybe, shout } from './settings.js';\nneed('API_KEY'); maybe('LOG_STYLE'); shout('HELLO');"
    assert make_stop_lister({"settings.js": helpers})({"a.js": code}) == ["env API_KEY"]


@pytest.mark.parametrize(
    "setter",
    [
        "Object.assign(process.env, { API_KEY: 'a' });",
        "spawn('a', { env: { API_KEY: 'a' } });",
        "export default { define: { 'process.env.API_KEY': '1' } };",
        "vi.stubEnv('API_KEY', 'a');",
    ],
)
def test_a_key_that_the_code_sets_is_known(make_stop_lister, setter):
    code = f"{setter}\nfetch(process.env.API_KEY);\nfetch(process.env.CDN_URL);\nvar spawn;"
    assert make_stop_lister({"README.md": ""})({"a.js": code}) == ["env CDN_URL"]
