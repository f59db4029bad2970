from tests.helpers import plant, read_scores, read_table


def test_a_run_learns_a_lists_keywords_from_their_synonyms_and_adds_them_with_paths(
    retag, tmp_path
):
    (tmp_path / "list.txt").write_text("[All]\n\tTag0\n\tSecond\n\t\t{tag1}\n")
    arguments = *plant(tmp_path / "source", 120, 3).arguments, "--vocabulary", tmp_path / "list.txt"
    retag("run", *arguments, "--work", tmp_path / "w", "--method", "tagvote", "--top", "1")
    assert read_scores(tmp_path / "w")[1] == ["tag0", "Second"]
    rows = read_table(tmp_path / "w")
    added = {(row["photo"], row["path"]) for row in rows if row["action"] == "add"}
    assert {path for _, path in added} == {"All|tag0", "All|Second"}
    has_synonym = {row["photo"] for row in rows if row["tag"] == "tag1"}
    assert has_synonym.isdisjoint(photo for photo, path in added if path == "All|Second")
    assert all(row["score"] for row in rows if row["tag"] == "tag1")
