"""Hands a library's headers to a test that runs the compiler itself."""

def _headers_of(ctx):
    headers = ctx.attr.library[CcInfo].compilation_context.headers.to_list()
    ours = [header for header in headers if not header.owner.workspace_name]
    return [DefaultInfo(files = depset(ours), runfiles = ctx.runfiles(files = ours))]

headers_of = rule(
    implementation = _headers_of,
    attrs = {"library": attr.label(providers = [CcInfo])},
    doc = "The headers of `library` and its dependencies in this workspace, at their own paths.",
)
