import pytest

from mvtui import example
from mvtui.workflows.feedback.editing import list_answers
from mvtui.workflows.themes.definition import define_theme


@pytest.fixture(autouse=True)
def create_run(store, train_word_lists):
    train_word_lists(source=example.ENGLISH_REVIEWS, lists="breakfast")
    define_theme(store, "themes", "Noise", ["noise", "noisy", "loud"])
    define_theme(store, "themes", "Parking", ["parking"])


def get_noise_statistics(driver):
    return driver.page.report.overall.get_theme("Noise")


async def select_noise(driver):
    await driver.press("slash", *"noise", "enter")


async def test_not_this_theme_lowers_the_count_and_undo_restores_it(open_app, store):
    async with open_app("f6") as driver:
        await select_noise(driver)
        original_count = get_noise_statistics(driver).review_count
        await driver.press("enter")
        text = driver.page.table.current.text
        await driver.press("n", "up")
        await driver.wait_for_text("✗", "not Noise")
        assert [(answer["text"], answer["mentions"]) for answer in list_answers(store, "themes")] == [
            (text, False)
        ]
        await driver.press("u")
        assert list_answers(store, "themes") == [] and "✗" not in driver.text
        await driver.press("U", "escape")
        assert get_noise_statistics(driver).review_count < original_count
        await driver.press("u")
        assert get_noise_statistics(driver).review_count == original_count


async def test_wrong_sign_cycles_and_moves_the_review_to_the_other_side(open_app, store):
    async with open_app("f6") as driver:
        await select_noise(driver)
        original_count = get_noise_statistics(driver).positive.count
        await driver.press("right", "enter")
        for expected_side in ("positive", "neutral", "negative", "positive"):
            await driver.press("s")
            assert [answer["side"] for answer in list_answers(store, "themes")] == [expected_side]
        await driver.press("escape")
        assert get_noise_statistics(driver).positive.count > original_count


async def test_review_without_a_theme_is_added_to_one(open_app):
    async with open_app("f6") as driver:
        original_count = get_noise_statistics(driver).review_count
        await driver.press("end", "enter", "t")
        await driver.select_choice("noise")
        await driver.wait_for_text("your answers")
        await driver.press("escape")
        assert get_noise_statistics(driver).review_count > original_count


async def test_labelling_queue_teaches_the_theme(open_app, store):
    cues = ("nois", "loud", "heard", "hear ", "drilling", "hammering", "construction", "slamming")
    async with open_app("f6") as driver:
        await select_noise(driver)
        await driver.press("l")
        await driver.wait_for_text("Does this review mention Noise?", "0 answers")
        skipped_question = driver.page.question
        await driver.press("space")
        answers = {}
        for _ in range(24):
            text = driver.page.question.text
            answers[text] = any(cue in text.lower() for cue in cues)
            await driver.press("y" if answers[text] else "n")
        assert skipped_question.text not in answers
        await driver.wait_for_text("24 answers", "of them belong here", "of all mentions are found")
        await driver.press("u")
        await driver.wait_for_text("23 answers")
        await driver.press("U")
        displayed_count = int(driver.text.split("│ Reviews")[1].split()[0])
        await driver.press("escape")
        assert get_noise_statistics(driver).review_count == displayed_count
    assert {answer["text"]: answer["mentions"] for answer in list_answers(store, "themes")} == answers
