def java_import(**kw): native.java_import(**kw)
def java_runtime(**kw): native.java_runtime(**kw)
def java_toolchain(**kw): native.java_toolchain(**kw)
