from tests.engine.library.manual import run_examples


def test_the_examples_give_what_the_manual_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = run_examples()
    assert outcome.attempted > 20
    assert outcome.failed == 0
