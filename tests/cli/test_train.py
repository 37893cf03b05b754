def test_a_folder_without_the_training_sets_is_refused(retinaid, tmp_path):
    run = retinaid("train", tmp_path)
    assert run.code == 2
    assert "has no identity folder" in run.err
