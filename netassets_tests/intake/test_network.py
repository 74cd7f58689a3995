import gzip
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from netassets import read_network
from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.intake.gene_table import load_gene_names
from netassets.study.networks import NetworkEntry
from netassets_tests.intake.network_samples import (
    CONFIDENT,
    GRAPH,
    ROWS,
    STRING_INFO,
    STRING_LINKS,
    biogrid,
    lines,
    mitab_row,
    read,
    zipped,
)
from netassets_tests.server import WEB_PAGE

INTACT = mitab_row(
    "uniprotkb:P{ia}\tuniprotkb:P{ib}",
    aliases="uniprotkb:X(gene name synonym)|uniprotkb:{a}(gene name)\tuniprotkb:{b}(gene name)|psi-mi:x",
    rest="author score:1|intact-miscore:{f}",
)
SPELLINGS = {
    "no header": lines("{a}\t{b}"),
    "header": lines("{a}\t{b}", "gene_a\tgene_b"),
    "unknown header": lines("{a},{b}", "left,right"),
    "commented header": lines("{a}\t{b}", "# exported\n#node1\tnode2"),
    "title and empty rows": lines("{a};{b}\n;", "My network;\n;\nFrom;To"),
    "spaces": lines("{a}   {b} "),
    "entrez": lines("{ia}\t{ib}"),
    "entrez with scores": lines("{ia} {ib} {s}"),
    "entrez after protein names": lines("X{n}_HUMAN\t{ia}\tY{n}_HUMAN\t{ib}\t{f}"),
    "a first edge with no score": lines("{a}\t{b}\t{f}").replace("0.999", "NA"),
    "a database under source": lines("{a}\t{b}\tCCNG1", "tf\ttarget\tsource"),
    "sif with a source that is also a gene": lines(
        "{a}\tpp\t{b}\tCCNG1", "PARTICIPANT_A\tTYPE\tPARTICIPANT_B\tDATA"
    ),
    "sif of entrez ids with scores": lines("{ia} pp {ib} 900"),
    "sif of entrez ids with several partners": "7157 pp 4193 672\n672 pp 580\n56946 pp 675\n",
    "cytoscape": lines(
        '"{n}","pp","{a} (interacts with) {b}","7157","900"', '"SUID","interaction","name","source","target"'
    ),
    "ids beside symbols": lines("{ia}\t{a}\t{ib}\t{b}"),
    "R's write.csv": lines('"{n}","{a}","{b}"', '"","V1","V2"'),
    "R's write.table": lines('"{n}" "{a}" "{b}"', '"V1" "V2"'),
    "row numbers and entrez": lines("{n},{ia},{ib}", ",V1,V2"),
    "scores that are entrez ids": lines("{a}\t{b}\t900"),
    "a kind after the genes": lines("{a}\t{b}\tpp"),
    "other columns first": lines("HPRD\t{f}\t{b}\t{a}", "database\tscore\tprey\tbait"),
    "sif": lines("{a}\tpp\t{b}"),
    "sif of entrez ids": lines("{ia} pp {ib}"),
    "sif with scores": lines("{a}\tpp\t{b}\t900"),
    "sif with several partners": "CCNG1\nTP53 pp MDM2 BRCA1\nBRCA1 pp BARD1\nEMSY pd BRCA2\n",
    "tab": biogrid("tab"),
    "tab2": biogrid("tab2"),
    "tab3": biogrid("tab3"),
    "tab3 through pandas": re.sub(r"\t(\d+)", r"\t\1.0", biogrid("tab3")),
    "intact": lines(INTACT, "#ID(s) interactor A" + "\tx" * 14),
    "intact with no header": lines(INTACT),
    "irefindex": lines(
        mitab_row(
            "uniprotkb:A\tuniprotkb:B", "refseq:N|entrezgene/locuslink:{ia}\t-", "-\thgnc:{b}|crogid:x"
        ),
        "uidA" + "\tx" * 14,
    ),
    "biogrid mitab": lines(mitab_row("entrez gene/locuslink:{ia}|GRID:1\tentrez gene/locuslink:{ib}")),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="network.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return save


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_format_gives_the_same_graph(saved, spelling):
    assert read(saved(SPELLINGS[spelling]))[0] == GRAPH


def test_parquet(tmp_path):
    pd.DataFrame(ROWS, columns=["source", "target", "weight"]).to_parquet(tmp_path / "n.parquet")
    assert read({"path": tmp_path / "n.parquet", "min_score": 700})[0] == CONFIDENT


def test_the_human_file_of_a_release_zip_is_read(saved):
    members = {f"BIOGRID-ORGANISM-{name}-3.4.149.tab2.txt": "" for name in ("Bos_taurus", "Mus_musculus")}
    members["BIOGRID-ORGANISM-Homo_sapiens-3.4.149.tab2.txt"] = biogrid("tab2")
    assert read(saved(zipped(members), "release.zip"))[0] == GRAPH


def test_everything_that_is_left_out_is_counted(saved):
    extra = "MDM2\tTP53\n7157\tMDM2\nTP53\tTP53\nEMSY\tC11orf30\nTP53\tMYC\nTP53\t\n1-Mar\tTP53\n"
    edges, notes = read(saved(lines("{a}\t{b}") + extra))
    assert edges == GRAPH
    assert notes["rows merged: the same pair of genes again"] == 2
    assert notes["edges left out: a gene with itself"] == 2
    assert notes["edges left out: a gene is not among those measured"] == 1
    assert notes["edges left out: an end names no gene"] == 2


@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), max_size=80), st.sampled_from(["G", "gene"])
)
def test_edges_are_the_distinct_pairs_of_measured_genes(tmp_path_factory, pairs, prefix):
    pairs = [(f"{prefix}{a}", f"{prefix}{b}") for a, b in [(3, 4), (1, 2), *pairs]]
    genes = {f"{prefix}{number}" for number in range(11)}
    path = tmp_path_factory.mktemp("network") / "n.tsv"
    path.write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
    expected = {tuple(sorted(pair)) for pair in pairs if len(set(pair) & genes) == 2}
    assert read(str(path), genes)[0] == sorted(map(list, expected))


def test_names_keep_their_numbers_from_block_to_block(saved, monkeypatch):
    monkeypatch.setattr("netassets.sources.table.text.BLOCK_CHARACTERS", 8)
    assert read(saved(lines("{a}\t{b}") + lines("{b}\t{a}")))[0] == GRAPH


@pytest.mark.parametrize("layout", ["tab2", "tab3"])
def test_biogrid_keeps_physical_rows_between_human_genes(saved, layout):
    extra = [
        ("TP53", "BARD1", 9606, 9606, "genetic"),
        ("MDM2", "Brca1", 9606, 10090, "physical"),
        ("BRCA2", "MDM2", 9913, 9606, "physical"),  # cattle spell their symbols as we do
        ("TP53", "E6", 9606, 333760, "physical"),
    ]
    edges, notes = read(saved(biogrid(layout, *extra)))
    assert edges == GRAPH
    assert notes["rows left out: not human on both sides"] == 3
    assert notes["rows left out: genetic, not physical"] == 1


def test_mitab_keeps_physical_rows_between_human_genes(saved):
    pair = "entrezgene/locuslink:7157\tentrezgene/locuslink:580"
    tail = "-" + "\t-" * 20
    extra = [
        mitab_row(pair, taxa=(9606, 96060), rest=f"{tail}\tfalse"),
        mitab_row(pair, kind='psi-mi:"MI:0794"(synthetic genetic interaction)', rest=f"{tail}\tfalse"),
        mitab_row("complex:x\tentrezgene/locuslink:580", rest=f"{tail}\tfalse"),
        mitab_row(pair, rest=f"{tail}\ttrue"),
    ]
    edges, notes = read(saved(lines(INTACT) + "\n".join(extra)))
    assert edges == GRAPH
    reasons = (
        "not human on both sides",
        "genetic, not physical",
        "a complex, not a pair",
        "shown not to interact",
    )
    assert [notes[f"rows left out: {reason}"] for reason in reasons] == [1, 1, 1, 1]


@pytest.mark.parametrize(("least", "expected"), [(None, GRAPH), (700, CONFIDENT), (0.7, CONFIDENT)])
def test_string_with_its_info_file_beside_it(saved, least, expected):
    saved(gzip.compress(STRING_INFO.encode()), "9606.protein.info.v12.0.txt.gz")
    saved("not this one", "9606.protein.info.v11.5.txt")
    links = saved(STRING_LINKS, "9606.protein.physical.links.v12.0.txt")
    assert read({"path": links, "min_score": least})[0] == expected


def test_string_needs_its_info_file(saved):
    links = saved(STRING_LINKS)
    with pytest.raises(InputError, match=r"names proteins \(9606\.ENSP.*`info:`.*protein\.info\.v12\.0"):
        read(links)
    with pytest.raises(InputError, match="names none of the proteins"):
        read({"path": links, "info": saved(STRING_INFO.replace("ENSP", "ENSMUSP"), "mouse.txt")})
    assert read({"path": links, "info": saved(STRING_INFO, "names.txt")})[0] == GRAPH


@pytest.mark.parametrize("least", [0.7, 700])
@pytest.mark.parametrize(
    "content",
    [
        lines("{a}\t{b}\t{s}"),
        lines("{a}\t{b}\t{f}", "x\ty\tstrength"),
        lines("{a}\t{b}\t0.1\t{f}", "#node1\tnode2\tcoexpression\tcombined_score"),
        lines("{a};{b};{f}", "from;to;weight").replace(".", ",") + "MDM2;BARD1;NA\n",
        lines(INTACT),
    ],
)
def test_min_score_on_either_scale(saved, content, least):
    assert read({"path": saved(content), "min_score": least})[0] == CONFIDENT


@pytest.mark.parametrize("term", [2368, 2376, 2377, 2378, 1283, 2402, 2286, 1110])
def test_mitab_knows_terms_that_are_not_physical_by_number(saved, term):
    pair = "entrezgene/locuslink:7157\tentrezgene/locuslink:580"
    assert read(saved(lines(INTACT) + mitab_row(pair, kind=f'psi-mi:"MI:{term}"')))[0] == GRAPH


def test_mitab_rows_with_no_type_go_by_their_method(saved):
    row = mitab_row("entrezgene/locuslink:7157\tentrezgene/locuslink:580", kind="-")
    assert len(read(saved(lines(INTACT) + row))[0]) == len(GRAPH) + 1
    assert (
        read(saved(lines(INTACT) + row.replace('-\t"Lee', 'MI:0254(genetic interference)\t"Lee')))[0] == GRAPH
    )


@pytest.mark.parametrize("layout", ["tab3", "mitab"])
def test_another_species_is_read_when_named(saved, layout):
    path = saved((biogrid(layout) if layout == "tab3" else lines(INTACT)).replace("9606", "9913"))
    with pytest.raises(InputError, match=r"4 not human on both sides.*`taxon: "):
        read(path)
    assert read({"path": path, "taxon": 9913})[0] == GRAPH


@pytest.mark.parametrize(
    ("template", "columns"),
    [
        ("{a}\t{ib}", [1, 2]),  # or a table of genes and their degrees
        ("{s}\t{ia}\t{ib}", [2, 3]),
        ("{ia}\t{ib}\t9006895", [1, 2]),
        ("{ia} pp {ib} 9006895", [1, 3]),
        ("{a}\tCCNG1\t{b}", [1, 3]),
    ],
)
def test_columns_that_cannot_be_told_apart_must_be_numbered(saved, template, columns):
    with pytest.raises(InputError, match=r"`columns: \[1, 2\]`"):
        read(saved(lines(template)))
    assert read({"path": saved(lines(template)), "columns": columns})[0] == GRAPH


@pytest.mark.parametrize(
    ("template", "header", "score"),
    [
        ("{a}\t{b}\t{s}", "from\tto\tp.value", "p.value"),
        ("{a}\t{b}\t{s}", "from\tto\tPubMed_ID", "PubMed_ID"),
        ("{a}\t{b}\t1\t{s}", "from\tto\tscore\tweight", "weight"),
        ("{a}\t{b}\t1\t{s}", "", 4),
    ],
)
def test_a_doubtful_column_of_scores_must_be_named(saved, template, header, score):
    entry = {"path": saved(lines(template, header)), "min_score": 700}
    with pytest.raises(InputError, match=r"no single column of scores.*`score:`"):
        read(entry)
    assert read(entry | {"score": score})[0] == CONFIDENT


def test_the_scale_of_scores_is_judged_on_the_whole_file(saved, monkeypatch):
    monkeypatch.setattr("netassets.sources.table.text.BLOCK_CHARACTERS", 8)
    with pytest.raises(InputError, match=r"first rows min_score means 0\.7, and by later ones 700"):
        read({"path": saved("TP53\tBARD1\t1\n" + lines("{a}\t{b}\t{s}")), "min_score": 700})


def test_every_guess_is_a_note(saved):
    notes = read({"path": saved(lines("HPRD\t{a}\t{b}\t{s}")), "min_score": 0.7})[1]
    assert notes.keys() >= {
        "columns taken as the genes (`columns` sets them)",
        "column taken as the score (`score` sets it)",
        "min_score moved to the file's scale, as for STRING",
    }


def test_uniprot_accessions_are_named_as_the_cause(saved):
    accessions = "P0463{n}\tQ0098{n}-2"
    with pytest.raises(InputError, match=r"UniProt accession.*P04631.*`columns`.*id-mapping"):
        read(saved(lines(accessions)))
    path = saved(lines(accessions + "\t{a}\t{b}", "protein1\tprotein2\tone\tother"))
    with pytest.raises(InputError, match="UniProt accession"):
        read(path)
    assert read({"path": path, "columns": ["one", "other"]})[0] == GRAPH


@pytest.mark.parametrize("relation", ["pp", "", "MI:0915 (physical association)", "(direct) binding"])
def test_cytoscapes_edge_table_has_scores(saved, relation):
    path = saved(lines('{n}7,"{a} (' + relation + ') {b}",{f}', "SUID,shared name,stringdb::score"))
    assert read({"path": path, "min_score": 0.7})[0] == CONFIDENT


def test_columns_can_be_named(saved):
    path = saved(lines("CCNG1\t{a}\t{b}\t1\t{s}", "via\tone\tother\tpapers\tmine"))
    with pytest.raises(InputError, match=r"has 3 columns of genes.*`columns:"):
        read(path)
    assert (
        read({"path": path, "columns": ["one", "other"], "score": "mine", "min_score": 700})[0] == CONFIDENT
    )


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (WEB_PAGE, {}, "is a web page"),
        (gzip.compress(lines("{a}\t{b}").encode())[:-12], {}, "is incomplete"),
        (biogrid("tab3")[:-30], {}, "line 5.*cut short"),
        ("TP53\nMDM2\nBRCA1\n", {}, "does not have two columns of genes"),
        ("\tTP53\tMDM2\nTP53\t0\t1\nMDM2\t1\t0\nBRCA1\t1\t1\n", {}, "does not have two columns of genes"),
        (STRING_INFO, {}, "table of protein names, not a network"),
        ("".join(f"{n + 1}\t{20 - n}\n" for n in range(9)), {}, "look like the numbers of its nodes"),
        (lines("{a}\t{b}\t1,{s}"), {"min_score": 2}, "a decimal mark or a thousands separator"),
        (lines("{a}\t{b}"), {"columns": [1, 3]}, "has columns 1 to 2"),
        (lines("{a}\t{b}"), {"taxon": 10090}, "Remove `taxon`"),
        ("gene_a\tgene_b\n", {}, "has no edge to use"),
        ("Trp53\tMdm2\nBrca1\tBard1\n", {}, r"share 0 genes.*4 genes \(Bard1.*expression data 7 \(BARD1"),
        (lines("{a}\t{b}"), {"min_score": 1}, "no single column of scores"),
        (biogrid("tab2"), {"min_score": 1}, "no scores that can be compared"),
        (lines("{a}\t{b}\t1"), {"min_score": 2}, "4 score under 2"),
        (lines("{a}\t{b}\t{s}"), {"min_score": 1000}, "4 score under 1000.*min_score"),
        (lines("{a}\t{b}\t{s}") + "TP53\tEMSY\thigh\n", {"min_score": 1}, "scores .* 'high' is not a number"),
        (lines("{a}\t{b}", "from\tto"), {"columns": ["x", "y"]}, "lacks the columns x and y.*from, to"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_refusals_name_the_file_and_the_cause(saved, content, settings, message):
    with pytest.raises(InputError, match=rf"network\.zip.*{message}"):
        read({"path": saved(content, "network.zip"), **settings})


def test_a_missing_file_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"network 'ppi': there is no file .*none\.tsv"):
        read(str(tmp_path / "none.tsv"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_too_many_rows_are_refused(saved, monkeypatch, pack):
    monkeypatch.setattr("netassets.sources.network.MOST_ROWS", 100)
    with pytest.raises(InputError, match="more than 100 rows, the limit for a network"):
        read(saved(pack(lines("{a}\t{b}").encode() * 500)))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({}, "give one of path, url"),
        ({"path": "a", "string": "12.0"}, "not path and string"),
        ({"biogrid": "3.4"}, "not a BioGRID release"),
        ({"biogrid": "latest", "min_score": 1}, "min_score does not apply"),
        ({"string": "latest"}, "not a STRING version"),
        ({"url": "network.tsv"}, "not an address"),
    ],
)
def test_entries_that_make_no_sense_are_refused(entry, message):
    with pytest.raises(ValidationError, match=message):
        NetworkEntry.model_validate(entry)


@pytest.mark.parametrize(
    ("name", "count", "edge"),
    [
        ("9606.protein.links.v12.0.txt.gz", 47, ["ARF5", "RALGPS2"]),
        ("9606.protein.links.detailed.v12.0.txt.gz", 397, ["ARF5", "RALGPS2"]),
        ("biogrid_sample.tab2.txt", 49, ["FLNC", "MAP2K4"]),
        ("biogrid_sample.tab3.txt", 17, ["AARS1", "MSH2"]),
        ("intact_brca2.mitab.txt", 7, ["BRCA2", "RAD51"]),
        ("intact_human.sif", 239, ["KAT8", "TP53"]),
    ],
)
def test_real_files(real_data, name, count, edge):
    edges, _ = read(str(real_data / "formats/networks" / name), load_gene_names(None).symbols)
    assert len(edges) == count
    assert edge in edges


def test_real_files_of_other_species(real_data):
    cattle = real_data / "formats/networks/BIOGRID-ORGANISM-Bos_taurus-3.1.74.mitab"
    with pytest.raises(InputError, match="94 not human on both sides"):
        read(str(cattle))
    assert ["DNMT1", "RB1"] in read({"path": cattle, "taxon": 9913}, load_gene_names(None).symbols)[0]
    yeast = real_data / "formats/networks/galFiltered.sif"
    rows = [line.split()[::2] for line in yeast.read_text().splitlines()]
    genes = load_gene_names(None).resolve([gene for row in rows for gene in row], Notes(), "yeast")
    assert len(read(str(yeast), set(genes))[0]) == len({frozenset(row) for row in rows})


def test_the_row_names_of_r_are_no_scores(saved):
    path = saved("\tfrom\tto\n1\tTP53\tMDM2\n5\tBRCA1\tBARD1\n9\tTP53\tBRCA1\n")
    with pytest.raises(InputError, match="no single column of scores"):
        read({"path": path, "min_score": 2})


@pytest.mark.parametrize(
    "content",
    [SPELLINGS["unknown header"], lines(INTACT) + mitab_row("uniprotkb:Q9BXW9-2\tentrezgene/locuslink:580")],
)
def test_outside_a_study_headings_and_proteins_are_no_genes_either(saved, content):
    clean = read_network(saved(SPELLINGS["no header"]))
    assert read_network(saved(content)).equals(clean) and len(clean) >= len(GRAPH)
