"""Arrays as bare pointers.

Numba passes an array as seven or more numbers, and tests every index for being negative. With the forty
arrays of a search, that cost a tenth of a small forest's time.
"""

from typing import Any

from numba import extending, types
from numba.core import cgutils

intrinsic: Any = extending.intrinsic  # its annotations count the typing context as an argument


def _bare_type(kind: Any) -> Any:
    if isinstance(kind, types.Array):
        return types.CPointer(kind.dtype)
    if isinstance(kind, types.NamedTuple | types.NamedUniTuple):
        return types.BaseTuple.from_types([_bare_type(part) for part in kind.types], kind.instance_class)
    return kind


def _bare_value(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        return context.make_array(kind)(context, builder, value).data
    if isinstance(kind, types.NamedTuple | types.NamedUniTuple):
        parts = zip(kind.types, cgutils.unpack_tuple(builder, value), strict=True)
        return context.make_tuple(
            builder, _bare_type(kind), [_bare_value(context, builder, *p) for p in parts]
        )
    return value


@intrinsic
def bare(_context: Any, kind: Any) -> Any:
    """A contiguous array as a pointer to its first item, or a named tuple with all its arrays so."""
    return _bare_type(kind)(kind), lambda context, builder, _, given: _bare_value(
        context, builder, kind, given[0]
    )


@intrinsic
def advanced(_context: Any, pointer: Any, _items: Any) -> Any:
    """A pointer so many items further on."""
    return pointer(pointer, types.int64), lambda _, builder, __, given: builder.gep(given[0], [given[1]])
