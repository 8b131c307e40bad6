from hypothesis import example, given
from hypothesis import strategies as st

from genequorum.decoding import decode


@given(st.text(st.characters(categories=["L", "N", "S", "P"]), min_size=1))
@example("a/b Stadium Ⅲ")
def test_utf_8_is_never_taken_for_another_encoding(label):
    text = "sample\tgroup\n" + "".join(f"s{number}\t{label}\n" for number in range(40))
    assert decode(text.encode(), "the table") == text
