"""Turns what a program passes into arrays that osc can use as they are, or says why it cannot."""

import math
import operator
from types import EllipsisType
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
Data: TypeAlias = Any  # a buffer, which has no type before Python 3.12; or numbers
Index: TypeAlias = SupportsIndex | slice | EllipsisType
Where: TypeAlias = Index | tuple[Index, ...]

_LITERALS = (int, float, complex, list, tuple, range, np.generic)
_GENERALITY = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}
_NUMBERS: dict[DType, int] = {
    np.dtype(np.bool_): _core.OSC_BOOL,
    np.dtype(np.int8): _core.OSC_INT8,
    np.dtype(np.int16): _core.OSC_INT16,
    np.dtype(np.int32): _core.OSC_INT32,
    np.dtype(np.int64): _core.OSC_INT64,
    np.dtype(np.uint8): _core.OSC_UINT8,
    np.dtype(np.uint16): _core.OSC_UINT16,
    np.dtype(np.uint32): _core.OSC_UINT32,
    np.dtype(np.uint64): _core.OSC_UINT64,
    np.dtype(np.float16): _core.OSC_FLOAT16,
    np.dtype(np.float32): _core.OSC_FLOAT,
    np.dtype(np.float64): _core.OSC_DOUBLE,
    np.dtype(np.longdouble): _core.OSC_LONG_DOUBLE,
    np.dtype(np.complex64): _core.OSC_FLOAT_COMPLEX,
    np.dtype(np.complex128): _core.OSC_DOUBLE_COMPLEX,
    np.dtype(np.clongdouble): _core.OSC_LONG_DOUBLE_COMPLEX,
}
_PAIRS = {
    np.int16: _core.OSC_INT16_INT,
    np.int32: _core.OSC_INT32_INT,
    np.int64: _core.OSC_INT64_INT,
    np.float32: _core.OSC_FLOAT_INT,
    np.float64: _core.OSC_DOUBLE_INT,
    np.longdouble: _core.OSC_LONG_DOUBLE_INT,
}
ELEMENTS = _NUMBERS | {
    np.dtype([("value", value), ("index", np.intc)], align=True): element
    for value, element in _PAIRS.items()
}


def element_of(dtype: DType) -> int:
    if dtype not in ELEMENTS:
        raise TypeError(f"osc cannot combine elements of dtype {dtype}")
    return ELEMENTS[dtype]


def check_transferable(dtype: DType) -> None:
    if dtype.hasobject:
        raise TypeError("Python objects mean nothing in another process: use numbers or bytes")
    if dtype.itemsize == 0:
        raise TypeError(f"the elements of dtype {dtype} have no size")


def _exactly(given: Array, dtype: DType) -> Array:
    """Converts numbers, unless that would drop a fraction, an imaginary part or high bits."""
    if given.size > 0 and _GENERALITY.get(given.dtype.kind, math.inf) > _GENERALITY[dtype.kind]:
        raise TypeError(f"numbers of dtype {dtype} are needed, not {given.dtype}")
    converted = given.astype(dtype, order="C", copy=False)
    if dtype.kind in "iu" and converted is not given and given.size > 0:
        limits = np.iinfo(dtype)
        for value in int(given.min()), int(given.max()):
            if not limits.min <= value <= limits.max:
                raise OverflowError(f"{value} does not fit in {dtype}")
    return converted


def integers(values: Data, dtype: type[np.integer[Any]]) -> Array:
    given = list(values) if isinstance(values, set | frozenset) else values
    return _exactly(np.asarray(given), np.dtype(dtype))


def _view(data: Data, dtype: DType | None) -> Array:
    """An array over the same memory. Plain bytes have no type, so they take `dtype`."""
    if isinstance(data, np.ndarray):
        array = np.asarray(data)
    else:
        try:
            view = memoryview(data)
        except TypeError:
            raise TypeError(f"an array or buffer is needed, not {type(data).__name__}") from None
        is_bytes = dtype is not None and view.format in ("B", "c") and view.c_contiguous
        array = np.frombuffer(view, dtype) if is_bytes else np.asarray(view)
    check_transferable(array.dtype)
    if dtype is not None and array.dtype != dtype:
        raise TypeError(f"an array of dtype {dtype} is needed, not {array.dtype}")
    return array


def source(data: Data, dtype: DType | None = None) -> Array:
    """Numbers and lists are converted to `dtype`. An array must have it already."""
    if not isinstance(data, _LITERALS):
        return _view(np.asarray(data) if hasattr(data, "__array__") else data, dtype)
    if dtype is not None and dtype.kind in _GENERALITY:
        return _exactly(np.asarray(data), dtype)
    return _view(np.asarray(data, dtype), dtype)


def packed_source(data: Data, dtype: DType | None = None) -> Array:
    return np.asarray(source(data, dtype), order="C")


def destination(out: Data, dtype: DType | None = None) -> Array:
    if isinstance(out, _LITERALS):
        raise TypeError(
            f"osc cannot write to {type(out).__name__}: give an array, such as a[i:i+1]"
        )
    array = _view(out, dtype)
    if not array.flags.writeable:
        raise ValueError("osc cannot write to a read-only array or buffer")
    return array


def packed_destination(out: Data, dtype: DType | None = None, size: int | None = None) -> Array:
    array = destination(out, dtype)
    if not array.flags.c_contiguous:
        raise ValueError("this call needs an array that is contiguous, in C's order")
    if size is not None and array.size != size:
        raise ValueError(f"`out` has {array.size} elements, but {size} are needed")
    return array


def _spelled_out(where: Where, dimensions: int) -> tuple[Any, ...]:
    """One integer or slice for each dimension."""
    parts = where if isinstance(where, tuple) else (where,)
    dots = next((i for i, part in enumerate(parts) if part is Ellipsis), len(parts))
    before, after = parts[:dots], parts[dots + 1 :]
    missing = dimensions - len(before) - len(after)
    if missing < 0:
        raise IndexError(f"too many indices for an array of {dimensions} dimensions")
    return (*before, *[slice(None)] * missing, *after)


def select(shape: Shape, where: Where) -> tuple[int, Shape, Shape]:
    """The start, shape and strides, in elements, of a basic index into an array of `shape`."""
    start, counts, strides = 0, [], []
    for axis, part in enumerate(_spelled_out(where, len(shape))):
        length, stride = shape[axis], math.prod(shape[axis + 1 :])
        if isinstance(part, slice):
            chosen = range(length)[part]
            start += chosen.start * stride
            counts.append(len(chosen))
            strides.append(chosen.step * stride if len(chosen) > 1 else stride)
        elif -length <= (position := operator.index(part)) < length:
            start += position % length * stride
        else:
            raise IndexError(f"index {position} is outside axis {axis}, whose size is {length}")
    return start if all(counts) else 0, tuple(counts), tuple(strides)
