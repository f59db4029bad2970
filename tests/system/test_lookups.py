from retag.system.lookups import cached_lookup


def test_each_key_is_looked_up_once_and_a_broken_cache_only_costs_time(tmp_path, monkeypatch):
    monkeypatch.setenv("RETAG_CACHE", str(tmp_path))
    asked = []

    def lengths(keys):
        asked.extend(keys)
        return [[len(key)] for key in keys]

    assert cached_lookup("lengths", ["a", "b\0\udcff"], lengths) == {"a": [1], "b\0\udcff": [3]}
    assert cached_lookup("lengths", ["cc", "a"], lengths) == {"cc": [2], "a": [1]}
    assert asked == ["a", "b\0\udcff", "cc"]
    (tmp_path / "lookups/lengths.sqlite").write_text("no database" * 100)
    for _ in range(2):
        assert cached_lookup("lengths", ["a"], lengths) == {"a": [1]}
    assert asked[3:] == ["a"]
