def py_binary(**kw): pass
def py_test(**kw): pass
