def bzl_library(**kw): pass
