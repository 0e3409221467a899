"""The catalogue of programs: what each one wraps, writes and checks, and how its output is parsed.

`tables/` has one `Program` for each program, and `catalogue` indexes them by name. `unwrap` turns a shell string into
`Invocation`s, from which permissions, `classification` and CI analysis all read. The before-tool hook imports
`records`, `catalogue`, `options`, `invocation`, `unwrap`, the tables and the handlers, so those use no `re`, `enum` or
`typing` at run time.
"""
