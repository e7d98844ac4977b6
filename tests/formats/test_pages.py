import pytest

from redraft.errors import DataError


def alto(*lines):
    return (
        "<alto>"
        + "".join(f'<TextLine ID="l{n}">{line}</TextLine>' for n, line in enumerate(lines))
        + "</alto>"
    )


def string(name, text, left, width, more=""):
    return f'<String ID="{name}" CONTENT="{text}" HPOS="{left}" VPOS="5" WIDTH="{width}" HEIGHT="9"{more}/>'


def half(number, text, whole):
    return f'<String CONTENT="{text}" SUBS_TYPE="HypPart{number}" SUBS_CONTENT="{whole}"/>'


SURE = ' WC="0.9" CC="1 1"'
TO, DAY = string("a", "to", 0, 20, SURE), string("b", "day", 30, 30, SURE)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"to day": "to d&y"}, TO + "<SP/>" + string("b", "d&amp;y", 30, 30)),
        ({" ": ""}, string("a", "today", 0, 60)),
        ({"to ": ""}, DAY),
        ({" day": ""}, TO),
        (
            {"day": "d y"},
            f'{TO}<SP/>{string("b", "d", 30, 10)}<SP WIDTH="10" HPOS="40" VPOS="5"/>'
            + string("b_2", "y", 50, 10),
        ),
        ({"to day": ""}, f"{TO}<SP/>{DAY}"),
    ],
    ids=["respell", "merge", "delete first", "delete last", "split", "the last String stays"],
)
def test_alto_words(bench, changes, expected):
    assert bench.edit("a.xml", alto(f"{TO}<SP/>{DAY}"), changes) == alto(expected)


def test_a_right_to_left_word_splits_from_the_right(bench):
    edited = bench.edit("a.xml", alto(string("a", "אבג", 0, 40)), {"א": "א "})
    assert string("a", "א", 30, 10) in edited
    assert string("a_2", "בג", 0, 20) in edited


def test_a_string_that_is_a_whole_line_is_not_split(bench):
    content = alto(string("a", "it&#39;s ofthe", 0, 90), string("b", "ofthe", 0, 40))
    assert bench.edit("a.xml", content, {"ofthe": "of the"}) == content.replace("ofthe", "of the")


def test_references_follow_a_merged_word(bench):
    content = alto(f"{TO}<SP/>{DAY}").replace("<alto>", '<alto><ElementRef REF="b"/>')
    assert '<ElementRef REF="a"/>' in bench.edit("a.xml", content, {" ": ""})


HYPHENATED = alto(half(1, "exarn", "exarnp1e") + '<HYP CONTENT="-"/>', half(2, "p1e", "exarnp1e"))


def test_both_halves_of_a_hyphenated_word_learn_of_an_edit(bench):
    assert bench.segments("a.xml", HYPHENATED) == [("exarn-", True, "l0"), ("p1e", True, "l1")]
    edited = bench.edit("a.xml", HYPHENATED, {"rn-": "m-", "1": "l"})
    assert edited == HYPHENATED.replace("rn", "m").replace("p1e", "ple")


def test_a_split_half_passes_to_the_word_at_the_line_end(bench):
    edited = bench.edit("a.xml", HYPHENATED, {"ex": "ex "})
    first = '<String CONTENT="ex"/><SP/>' + half(1, "arn", "arnp1e") + '<HYP CONTENT="-"/>'
    assert edited == alto(first, half(2, "p1e", "arnp1e"))


def test_a_hyp_element_stays(bench):
    assert bench.edit("a.xml", HYPHENATED, {"-": ""}) == HYPHENATED
    assert bench.skipped == 1


def test_a_declared_encoding_is_used(bench):
    content = '<?xml version="1.0" encoding="ISO-8859-2"?>' + alto(string("a", "łód", 0, 9))
    assert bench.edit("a.xml", content.encode("latin2"), {"d": "dź"}) == content.replace(
        "łód", "łódź"
    ).encode("latin2")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE alto [<!ENTITY a "b">]>\n<alto>&a;</alto>', "line 1: entities are not expanded"),
        ("<alto>" + "<a>" * 300, "200 nested elements"),
        ("<alto>\n<a></alto>", "line 2: broken XML"),
        (alto(string("a", "a" * 30_000, 0, 9)), "past the limit"),
        ("<p><span class='ocr_line'>cut sho", "broken HTML"),
    ],
    ids=["entity", "depth", "broken", "long line", "cut short"],
)
def test_bad_markup_is_refused(bench, content, message):
    with pytest.raises(DataError, match=message):
        bench.texts("a.xml", content)


def reading(text, more=""):
    return f"<TextEquiv{more}><Unicode>{text}</Unicode></TextEquiv>"


def word(name, text, left, right, inside=""):
    points = f"{left},0 {right},0 {right},9 {left},9"
    return f'<Word id="{name}"><Coords points="{points}"/>{inside}{reading(text)}</Word>'


def page(words, text, span, conf=""):
    line = f'<TextLine custom="person {{{span}}}">{words}{reading(text, conf)}</TextLine>'
    last = f"<TextLine>{reading('end')}</TextLine>"
    return f"<PcGts><TextRegion>{line}{last}{reading(f'{text}&#13;&#10;end')}</TextRegion></PcGts>"


def test_an_edit_reaches_every_level_of_page(bench):
    glyph = f"<Glyph>{reading('r')}</Glyph>"
    stop = word("d", ".", 90, 95)
    words = word("a", "rny", 0, 30, glyph) + word("b", "An", 40, 60) + word("c", "n", 70, 90) + stop
    content = page(words, "rny An n.", "offset:4; length:4;", ' conf="0.5"')
    expected = page(
        word("a", "my", 0, 30) + word("b", "Anne", 40, 90) + stop, "my Anne.", "offset:3; length:4;"
    )
    assert bench.edit("a.xml", content, {"rn": "m", " n": "ne"}) == expected


def test_page_follows_reading_order_and_the_lowest_index(bench):
    order = (
        '<ReadingOrder><OrderedGroup><R index="1" regionRef="a"/><R index="0" regionRef="b"/></OrderedGroup>'
    )
    first = reading("other", ' index="1"') + reading("main", ' index="0"')
    second = reading("<![CDATA[x & y]]>\nz")
    regions = f'<TextRegion id="a"><TextLine>{first}</TextLine></TextRegion>'
    regions += f'<TextRegion id="b">{second}</TextRegion>'
    content = f"<PcGts>{order}</ReadingOrder>{regions}</PcGts>"
    assert bench.texts("a.xml", content) == ["x & y", "z", "main"]
    assert bench.texts("b.xml", bench.edit("a.xml", content, {"y": "<", "z": "Z"})) == ["x & <", "Z", "main"]


def hocr(*words, between=" "):
    spans = (f"<span class='ocrx_word' title='{title}'>{text}</span>" for text, title in words)
    return f"<html><p><span class=ocr_line>{between.join(spans)}</span><br></html>"


def test_hocr_keeps_emphasis_and_entities_and_drops_confidence(bench):
    content = hocr(("<em>rnan&shy;</em>", "bbox 0 0 9 9; x_wconf 50; x_font A"), ("&c", "x_wconf 9"))
    assert bench.texts("a.html", content) == ["rnan\xad &c"]
    assert bench.edit("a.html", content, {"rn": "m"}) == content.replace("rnan", "man").replace(
        "; x_wconf 50", ""
    )


def test_hocr_boxes_merge_and_split(bench):
    apart, joined = hocr(("to", "bbox 0 0 20 9"), ("day", "bbox 30 0 60 9")), hocr(("today", "bbox 0 0 60 9"))
    assert bench.edit("a.html", apart, {" ": ""}) == joined
    assert bench.edit("a.html", joined, {"to": "to "}) == apart


def test_hocr_characters_and_alternatives(bench):
    characters = "".join(f"\n <span class='ocrx_cinfo' title='x_bboxes 0 0 1 1'>{c}</span>" for c in "tbe")
    choice = "<span class='alternatives'><ins>one</ins><del>two</del></span>"
    content = hocr((characters, "bbox 0 0 9 9"), (choice, "bbox 0 0 9 9"))
    assert bench.texts("a.html", content) == ["tbe one"]
    assert bench.edit("a.html", content, {"b": "h"}) == content.replace(characters, "the")


def test_where_spaces_are_words_indentation_is_not_text(bench):
    content = hocr(*((text, "bbox 0 0 9 9") for text in ["a", " ", "b", ","]), between="\n  ")
    assert bench.texts("a.html", content) == ["a b,"]
