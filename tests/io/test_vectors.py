import numpy as np
import pytest

from mvtui.errors import MvtuiError
from mvtui.io.word2vec_format import is_vector_file, read_vectors, write_vectors
from mvtui.plugin import WordVectors

LINES = "formula 1 0.5 -1\nNovi Sad 1e-1 2.0 \n8\xa0kn 3 4\r\nLoše 5 6\nloše 7 8\n"


@pytest.mark.parametrize("header", ["", "5 2\n", "\ufeff5 2\r\n"])
def test_words_may_hold_spaces(write_file, header):
    path = write_file(header + LINES, "a.vec")
    result = read_vectors(path)
    assert is_vector_file(path)
    assert result.words == ["formula 1", "novi sad", "8 kn", "loše"]
    np.testing.assert_allclose(result.vectors, [[0.5, -1], [0.1, 2], [3, 4], [5, 6]])


@pytest.mark.gensim
@pytest.mark.parametrize("name", ["a.vec", "a.vec.gz"])
@pytest.mark.parametrize("binary", [False, True])
def test_files_pass_to_and_from_gensim(tmp_path, name, binary):
    KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors
    vectors = WordVectors(["čaša", "dobro", "5"], np.random.default_rng(0).normal(size=(3, 7)).astype("f4"))
    write_vectors(tmp_path / name, vectors, binary)
    gensim_vectors = KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=binary)
    gensim_vectors.save_word2vec_format(str(tmp_path / f"gensim-{name}"), binary=binary)
    for path in (tmp_path / name, tmp_path / f"gensim-{name}"):
        assert read_vectors(path).words == vectors.words
        np.testing.assert_array_equal(read_vectors(path).vectors, vectors.vectors)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"2 2\na 0.1 0.2\nb 0.1\n", "Line 3"),
        (b"2 2\na 0.1\nb 0.1 0.2\n", "Line 2"),
        (b"2 2\na 0.1 0.2\nb 0.1 0.2 0.3\n", "Line 3"),
        (b"a 0.1 0.2\nb 0.1 0.2\nc nan 0.2\n", "Line 3"),
        (b"9999999999 2\na 0.1 0.2\n", "declares"),
        (b"2 2\na \0\0\x80?\0\0\x80?\nb \0\0", "word 2"),
        (b"", "no word vectors"),
    ],
)
def test_a_bad_file_names_the_location(write_file, content, message):
    with pytest.raises(MvtuiError, match=message):
        read_vectors(write_file(content))


@pytest.mark.parametrize("content", ["dobra hrana 5\n", "text,label\n", "ocjene 4 5\n", ""])
def test_a_corpus_is_not_vectors(write_file, content):
    assert not is_vector_file(write_file(content))


@pytest.mark.parametrize("binary", [False, True])
def test_written_vectors_read_back_with_their_case(tmp_path, binary):
    vectors = WordVectors(["Zagreb", "zagreb"], np.array([[0.5, -1], [3, 4]], "f4"))
    write_vectors(tmp_path / "a.vec", vectors, binary)
    assert read_vectors(tmp_path / "a.vec").words == ["zagreb"]
    result = read_vectors(tmp_path / "a.vec", keep_case=True)
    assert (result.words, result.vectors.tolist()) == (vectors.words, vectors.vectors.tolist())
