import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from gnnlab.kit import Failure, assert_close
from gnnlab.kit.codec import CodecError, decode, encode
from gnnlab.kit.explain import explain
from gnnlab.kit.hints import same_reply

scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
plain = st.recursive(
    scalars | st.binary(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(scalars, inner),
)
numeric = arrays.arrays(
    arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.floating_dtypes(),
    arrays.array_shapes(min_dims=0, min_side=0),
)
SAMPLE = encode({"a": [np.eye(2), sparse.csr_array(np.eye(3)), (1, {2})]})


def framed(tree, tail=b""):
    text = (tree if isinstance(tree, str) else json.dumps(tree)).encode()
    return len(text).to_bytes(4, "little") + text + tail


@given(plain)
def test_plain_data_comes_back_the_same(value):
    assert decode(encode(value)) == value


@given(numeric)
def test_arrays_come_back_as_writable_copies(array):
    back = decode(encode(array.T))
    np.testing.assert_array_equal(back, array.T)
    assert back.flags.writeable and back.dtype.kind == array.dtype.kind


@pytest.mark.parametrize("form", ["coo", "csr", "csc", "lil", "dok", "dia"])
def test_sparse_matrices_keep_their_entries(form):
    dense = np.array([[0, 2.0, 0], [3, 0, 0]])
    assert (decode(encode(sparse.coo_array(dense).asformat(form))).toarray() == dense).all()


def test_a_generator_goes_on_where_it_was():
    rng = np.random.default_rng(5)
    rng.random(3)
    sent = decode(encode(rng, functions=True), functions=True)
    assert sent.random() == rng.random()
    assert sent.spawn(1)[0].random() == rng.spawn(1)[0].random()


def test_other_numbers_and_collections_become_plain():
    value = [Fraction(1, 4), np.float32(2), np.True_, range(2), np.array([1, None]), {1: 2}.keys()]
    assert decode(encode(value)) == [0.25, 2.0, True, [0, 1], [1, None], {1}]


@pytest.mark.parametrize("value", [object(), len, lambda: 1, (n for n in [1]), np.zeros(3_000_000)])
def test_behaviour_and_floods_are_refused(value):
    with pytest.raises(CodecError):
        encode(value)


INDEX = {"array": ["<i8", [1]]}


@pytest.mark.parametrize(
    "data",
    [
        framed({"array": ["|O", [1]]}, bytes(8)),
        framed({"array": ["<f8", [-1]]}, bytes(8)),
        framed({"array": ["<f8", [0, 10**15]]}),
        framed({"array": ["<f8", [2]]}, bytes(8)),
        framed(
            {"sparse": ["csr", {"tuple": [2, 2]}, INDEX, INDEX, INDEX]}, np.full(3, 2).tobytes()
        ),
        framed({"sparse": ["csr", {"tuple": [2, 2]}, INDEX, INDEX, INDEX]}, b"\xff" * 24),
        framed({"function": ["f", "f = 1"]}),
        framed("[" * 40 + "]" * 40),
        framed("[" * 100_000),
        framed("9" * 5000),
    ],
)
def test_malformed_replies_are_refused(data):
    with pytest.raises(CodecError):
        decode(data)


@given(st.lists(st.tuples(st.integers(0, len(SAMPLE) - 1), st.integers(0, 255)), max_size=3))
def test_damaged_bytes_give_a_value_or_a_codec_error(changes):
    data = bytearray(SAMPLE)
    for place, byte in changes:
        data[place] = byte
    try:
        value = decode(bytes(data))
    except CodecError:
        return
    assert isinstance(value, dict)


@given(plain | numeric | st.lists(numeric), st.sampled_from([2.5, np.eye(2), (1, [2.0, 3.0]), "a"]))
def test_no_reply_can_break_a_comparison_or_its_explanation(found, expected):
    reply, right = (encode({"value": value, "changed": []}) for value in (found, expected))
    try:
        assert_close(decode(reply)["value"], expected)
    except Failure as failure:
        assert explain(failure, None, None).message
        assert not same_reply(reply, right)
