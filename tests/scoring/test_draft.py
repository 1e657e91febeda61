import pytest

from quoth.records.posts import Post, Section
from quoth.scoring.draft_checks import (
    SeenQuestions,
    answer_fault,
    is_near_copy,
    question_fault,
    short_answers,
)
from quoth.scoring.draft_prompts import parse_reply
from quoth.scoring.draft_seeds import find_seeds


def post(name, *texts, language="en"):
    sections = tuple(Section(f"Part {n}", "", text) for n, text in enumerate(texts))
    return Post(name, name, "", None, sections, language)


def facts(subject):
    return " ".join(f"The {subject} weighs {n} kilograms when fully grown." for n in range(3))


def test_seeds_take_turns_between_posts_then_sections():
    posts = [post(name, facts(f"{name} cat"), facts(f"{name} dog")) for name in ("red", "blue", "grey")]
    seeds = find_seeds(posts)
    assert len({seed.post for seed in seeds[:3]}) == 3
    assert len({(seed.post, seed.heading) for seed in seeds[:6]}) == 6
    assert len(seeds) == 18
    assert find_seeds(reversed(posts)) == seeds


def test_a_seed_is_a_whole_statement_that_stands_alone_and_is_used_once():
    kept = "The server listens on port 4000 unless told otherwise."
    text = (
        f"It listens on port 5000 when the other is taken. Too short. {kept} "
        "The table below shows each of the ports in use.\n\n"
        "```\nThe code says that the port is 6000 today.\n```"
    )
    assert [seed.sentence for seed in find_seeds([post("a", text), post("b", f"- {kept}")])] == [kept]


def test_a_script_without_spaces_gives_seeds():
    assert len(find_seeds([post("a", "这座灯塔建于一八七一年，用的是当地的花岗岩。", language="zh")])) == 1


@pytest.mark.parametrize(
    ("question", "fault"),
    [
        ("Which port does Jekyll serve on?", None),
        ("How long does it take to bake a loaf?", None),
        ("Where does Jekyll store the post excerpt?", None),
        ("What is this post about?", "leans on context"),
        ("Why is the third one slower?", "leans on context"),
        ("Which tool is named in the article?", "leans on context"),
        ("When was it released?", "leans on context"),
        ("Jekyll serves on port 4000.", "not a question"),
        ("", "not a question"),
    ],
)
def test_question_faults(question, fault):
    assert question_fault(question) == fault


@pytest.mark.parametrize(
    ("question", "answer", "fault"),
    [
        ("Which port does Jekyll use?", "4000", None),
        ("Does Jekyll use port 4000?", "4000", "gives away the answer"),
        ("What are the drafts that get previewed?", "previews drafts", "gives away the answer"),
        ("Which port does Jekyll use?", "400", "answer not in the evidence"),
        ("What does Jekyll do?", "previews drafts on port 4000 by default", "no short answer"),
        ("Which port does Jekyll use?", "", "no short answer"),
    ],
)
def test_answer_faults(question, answer, fault):
    assert answer_fault(question, answer, "Jekyll previews drafts on port 4000 by default.") == fault


@pytest.mark.parametrize(
    ("reply", "found", "best"),
    [
        ("Use the `post_url` tag", "the post_url tag", ["post_url"]),
        ("other posts.", "link to other posts", ["other posts"]),
        ("post_url", "without breaking them", []),
        ("post_url", "", []),
    ],
)
def test_the_answer_is_what_the_generator_and_the_reader_agree_on(reply, found, best):
    evidence = "Use the `post_url` tag to link to other posts without breaking them."
    assert short_answers(reply, found, evidence)[:1] == best


def test_a_rewording_must_change_more_than_a_word():
    assert is_near_copy("What tag links to other posts?", "Which tag links to other posts?")
    assert not is_near_copy("What tag links to other posts?", "How do I point at another post?")


def test_a_repeat_is_known_in_another_order():
    seen = SeenQuestions()
    seen.add("Which port does the Jekyll server use?")
    assert "The Jekyll server uses which port?" in seen
    assert "Which host does the Jekyll server use?" not in seen


def test_replies_are_read_through_markup_and_run_ons():
    assert parse_reply("Sure!\n**Question:** Why?\n- answer: So.\nQuestion: And?") == ("Why?", "So.", "")
