# Every file that priortab ships or downloads. `Source` in src/priortab/sources/catalogue.py explains the keys.
# Addresses and checksums come from other people's code and notes. Those of go, hpo, string_actions_info,
# repurposing_samples and mondo_* are inferred from their neighbours', and are the least certain.
# No address here has been tested; `snakemake check_sources` tries them.

# Embedded

example_hgnc:
  title: HGNC
  path: resources/example/hgnc.tsv.gz
  version: 2024-07
  licence: CC0
  citation: &hgnc HUGO Gene Nomenclature Committee, genenames.org
example_go:
  title: Gene Ontology
  path: resources/example/go.obo.gz
  version: "2019-01-27"
  licence: CC BY 4.0
  citation: &go Ashburner et al. 2000, Nature Genetics 25:25; the Gene Ontology Consortium
example_goa:
  title: Gene Ontology
  path: resources/example/goa_human.gaf.gz
  version: 2019-01
  licence: CC BY 4.0
  citation: *go
example_string:
  title: STRING
  path: resources/example/string_physical.tsv.gz
  version: "12.0"
  licence: CC BY 4.0
  citation: &string Szklarczyk et al. 2023, Nucleic Acids Research 51:D638
example_reactome:
  title: Reactome
  path: resources/example/reactome.gmt.gz
  version: 2025-01
  licence: CC0
  citation: &reactome Milacic et al. 2024, Nucleic Acids Research 52:D672
drug_synonyms:
  title: priortab's drug synonyms
  path: resources/drug_synonyms.tsv
  version: "1"
  licence: MIT
  citation: priortab; model-labelled
target_families:
  title: priortab's target families
  path: resources/target_families.tsv
  version: "1"
  licence: MIT
  citation: priortab; model-labelled

# Genes and gene sets

hgnc:
  title: HGNC
  url: https://storage.googleapis.com/public-download-files/hgnc/archive/archive/quarterly/tsv/hgnc_complete_set_2026-10-06.txt
  version: "2026-10-06"
  mentions: hgnc_id
  licence: CC0
  citation: *hgnc
go:
  title: Gene Ontology
  url: https://release.geneontology.org/2026-08-05/ontology/go.obo
  version: "2026-08-05"
  mentions: format-version
  licence: CC BY 4.0
  citation: *go
goa:
  title: Gene Ontology
  url: https://release.geneontology.org/2026-08-05/annotations/gaf/HUMAN-uniprot.gaf.gz
  version: "2026-08-05"
  mentions: gaf-version
  licence: CC BY 4.0
  citation: *go
reactome:
  title: Reactome
  url: https://download.reactome.org/97/ReactomePathways.gmt.zip
  version: "97"
  licence: CC0
  citation: *reactome
hallmark:
  title: MSigDB Hallmark
  url: https://data.broadinstitute.org/gsea-msigdb/msigdb/release/2024.1.Hs/h.all.v2024.1.Hs.symbols.gmt
  version: 2024.1.Hs
  sha256: ee2463540042078bfa3f67828e1e223bb354446d9fbb4d22845866835ba5c772
  mentions: HALLMARK_
  licence: CC BY 4.0
  citation: Liberzon et al. 2015, Cell Systems 1:417
enrichr_disgenet:
  title: Enrichr's DisGeNET library
  url: https://maayanlab.cloud/Enrichr/geneSetLibrary?mode=text&libraryName=DisGeNET
  suffix: .gmt
  version: unversioned
  changes_in_place: true
  licence: Enrichr's terms; DisGeNET's content is CC BY-NC-SA 4.0
  citation: Kuleshov et al. 2016, Nucleic Acids Research 44:W90

# Interactions

string_links:
  title: STRING
  url: https://stringdb-downloads.org/download/protein.links.v12.0/9606.protein.links.v12.0.txt.gz
  version: "12.0"
  mentions: combined_score
  licence: CC BY 4.0
  citation: *string
string_info:
  title: STRING
  url: https://stringdb-downloads.org/download/protein.info.v12.0/9606.protein.info.v12.0.txt.gz
  version: "12.0"
  mentions: preferred_name
  licence: CC BY 4.0
  citation: *string
string_actions:
  title: STRING
  url: https://stringdb-downloads.org/download/protein.actions.v11.0/9606.protein.actions.v11.0.txt.gz
  version: "11.0"
  mentions: item_id_a
  licence: CC BY 4.0
  citation: &string11 Szklarczyk et al. 2019, Nucleic Acids Research 47:D607
string_actions_info:
  title: STRING
  url: https://stringdb-downloads.org/download/protein.info.v11.0/9606.protein.info.v11.0.txt.gz
  version: "11.0"
  mentions: preferred_name
  licence: CC BY 4.0
  citation: *string11
biogrid:
  title: BioGRID
  url: https://downloads.thebiogrid.org/Download/BioGRID/Release-Archive/BIOGRID-5.0.261/BIOGRID-ORGANISM-5.0.261.tab3.zip
  version: 5.0.261
  licence: MIT
  citation: Oughtred et al. 2021, Protein Science 30:187
huri:
  title: HuRI
  url: https://interactome-atlas.org/data/HuRI.tsv
  version: "2020"
  mentions: ENSG
  licence: CC BY 4.0
  citation: Luck et al. 2020, Nature 580:402
multiscale:
  title: Multiscale Interactome
  url: http://snap.stanford.edu/multiscale-interactome/data/data.tar.gz
  version: unversioned
  changes_in_place: true
  licence: None stated; it holds content of DrugBank and DisGeNET, so treat it as non-commercial
  citation: Ruiz et al. 2021, Nature Communications 12:1796

# Diseases and phenotypes

hpo:
  title: Human Phenotype Ontology
  url: https://github.com/obophenotype/human-phenotype-ontology/releases/download/v2026-09-01/hp.obo
  version: "2026-09-01"
  mentions: format-version
  licence: &hpo_licence HPO licence; free with credit, content unaltered
  citation: &hpo Gargano et al. 2024, Nucleic Acids Research 52:D1333
hpo_annotations:
  title: Human Phenotype Ontology
  url: https://github.com/obophenotype/human-phenotype-ontology/releases/download/v2026-09-01/phenotype.hpoa
  version: "2026-09-01"
  mentions: database_id
  licence: *hpo_licence
  citation: *hpo
mondo_umls:
  title: Mondo
  url: https://raw.githubusercontent.com/monarch-initiative/mondo/fad2512b4845f483fc1268cdf0bf7a8ef43697cb/src/ontology/mappings/mondo_exactmatch_umls.sssom.tsv
  <<: &mondo
    version: fad2512b
    mentions: subject_id
    licence: CC BY 4.0
    citation: Mondo Disease Ontology, Monarch Initiative
mondo_omim:
  title: Mondo
  url: https://raw.githubusercontent.com/monarch-initiative/mondo/fad2512b4845f483fc1268cdf0bf7a8ef43697cb/src/ontology/mappings/mondo_exactmatch_omim.sssom.tsv
  <<: *mondo
mondo_orphanet:
  title: Mondo
  url: https://raw.githubusercontent.com/monarch-initiative/mondo/fad2512b4845f483fc1268cdf0bf7a8ef43697cb/src/ontology/mappings/mondo_exactmatch_orphanet.sssom.tsv
  <<: *mondo
disgenet:
  title: DisGeNET
  account: https://www.disgenet.com
  version: "7.0"
  licence: DisGeNET's terms; non-commercial, not to be passed on
  citation: Piñero et al. 2020, Nucleic Acids Research 48:D845

# Drugs

drugbank:
  title: DrugBank
  url: https://go.drugbank.com/releases/5-1-13/downloads/all-full-database
  suffix: .zip
  account: https://go.drugbank.com
  login: [DRUGBANK_USERNAME, DRUGBANK_PASSWORD]
  version: 5.1.13
  licence: CC BY-NC 4.0, under an academic licence; not to be passed on
  citation: Knox et al. 2024, Nucleic Acids Research 52:D1265
repurposing_drugs:
  title: Drug Repurposing Hub
  url: https://s3.amazonaws.com/data.clue.io/repurposing/downloads/repurposing_drugs_20200324.txt
  <<: &repurposing
    version: "2020-03-24"
    mentions: pert_iname
    licence: Non-commercial use only
    citation: Corsello et al. 2017, Nature Medicine 23:405
repurposing_samples:
  title: Drug Repurposing Hub
  url: https://s3.amazonaws.com/data.clue.io/repurposing/downloads/repurposing_samples_20200324.txt
  <<: *repurposing
sider:
  title: SIDER
  url: http://sideeffects.embl.de/media/download/meddra_all_se.tsv.gz
  version: "4.1"
  mentions: CID1
  licence: CC BY-NC-SA 4.0
  citation: Kuhn et al. 2016, Nucleic Acids Research 44:D1075

# Drug screens

pdxe:
  title: PDX Encyclopedia
  url: https://static-content.springer.com/esm/art%3A10.1038%2Fnm.3954/MediaObjects/41591_2015_BFnm3954_MOESM10_ESM.xlsx
  sha256: c4b9a6903a4d1f76e3ddca4199039776d56bb99970aa5b7abe4f3abd732a0c6d
  version: "2015"
  licence: The publisher's terms for supplementary material
  citation: Gao et al. 2015, Nature Medicine 21:1318
gdsc1:
  title: GDSC
  url: https://cmp.cog.sanger.ac.uk/download/GDSC1_fitted_dose_response_27Oct23.xlsx
  sha256: 6dfad242263d93b6814cc51146b15346d3c69abe1aba834a0977ba9e3fd3b6a5
  <<: &gdsc
    version: "8.5"
    licence: &sanger Sanger's data usage policy; non-commercial, not to be passed on
    citation: Iorio et al. 2016, Cell 166:740
gdsc2:
  title: GDSC
  url: https://cmp.cog.sanger.ac.uk/download/GDSC2_fitted_dose_response_27Oct23.xlsx
  sha256: 0e99120a14a003dcbd3c27c020f1cfd35e38ee091067a2406f66c0d4dbc1c899
  <<: *gdsc
gdsc_compounds:
  title: GDSC
  url: https://cmp.cog.sanger.ac.uk/download/screened_compounds_rel_8.5.csv
  sha256: d3cbb8b595980b36bf92d54af1da1dd995d2e2ce624c7cc70aacf2a754dce782
  <<: *gdsc
gdsc_models:
  title: Cell Model Passports
  url: https://cog.sanger.ac.uk/cmp/download/model_list_20260921.csv
  sha256: 419f65d1d6534454194f1a744550fab632cd1d7411f6b13411a885735aa37006
  version: "2026-09-21"
  licence: *sanger
  citation: &passports van der Meer et al. 2019, Nucleic Acids Research 47:D923
gdsc_rnaseq:
  title: Cell Model Passports
  url: https://cog.sanger.ac.uk/cmp/download/rnaseq_20191101.zip
  version: "2019-11-01"
  licence: *sanger
  citation: *passports
gdsc_genes:
  title: Cell Model Passports
  url: https://cog.sanger.ac.uk/cmp/download/gene_identifiers_20191101.csv
  version: "2019-11-01"
  mentions: gene_id
  licence: *sanger
  citation: *passports

# Tumour cohorts

brca_metabric:
  title: METABRIC
  url: https://datahub.assets.cbioportal.org/brca_metabric.tar.gz
  sha256: 6d4683477d6b37a2d7edbedc0df610f67bc456f99e5e1bef6219f37b633a55f7
  version: unversioned
  changes_in_place: true
  licence: ODbL 1.0
  citation: Curtis et al. 2012, Nature 486:346; Pereira et al. 2016, Nature Communications 7:11479; cBioPortal
brca_tcga:
  title: TCGA BRCA
  url: https://datahub.assets.cbioportal.org/brca_tcga_pan_can_atlas_2018.tar.gz
  <<: &tcga
    version: PanCancer Atlas 2018
    changes_in_place: true
    licence: TCGA's open-access terms; ODbL 1.0
    citation: Hoadley et al. 2018, Cell 173:291; cBioPortal
luad_tcga:
  title: TCGA LUAD
  url: https://datahub.assets.cbioportal.org/luad_tcga_pan_can_atlas_2018.tar.gz
  <<: *tcga
tisch_expression:
  title: TISCH2
  url: https://tisch.compbio.cn/static/data/BRCA_GSE161529/BRCA_GSE161529_expression.h5
  <<: &tisch
    version: TISCH2 BRCA_GSE161529
    licence: None stated; the cells are public in GEO
    citation: Han et al. 2023, Nucleic Acids Research 51:D1425; Pal et al. 2021, EMBO Journal 40:e107333
tisch_cells:
  title: TISCH2
  url: https://tisch.compbio.cn/static/data/BRCA_GSE161529/BRCA_GSE161529_CellMetainfo_table.tsv
  <<: *tisch

# Tabular benchmark

tabular_pol:
  title: Grinsztajn's tabular benchmark
  url: https://huggingface.co/datasets/inria-soda/tabular-benchmark/resolve/main/clf_num/pol.csv
  <<: &tabular
    version: OpenML suite 337
    changes_in_place: true
    licence: That of each set, as listed on OpenML
    citation: Grinsztajn et al. 2022, NeurIPS Datasets and Benchmarks
tabular_eye_movements:
  title: Grinsztajn's tabular benchmark
  url: https://huggingface.co/datasets/inria-soda/tabular-benchmark/resolve/main/clf_num/eye_movements.csv
  <<: *tabular
tabular_heloc:
  title: Grinsztajn's tabular benchmark
  url: https://huggingface.co/datasets/inria-soda/tabular-benchmark/resolve/main/clf_num/heloc.csv
  <<: *tabular
tabular_credit:
  title: Grinsztajn's tabular benchmark
  url: https://huggingface.co/datasets/inria-soda/tabular-benchmark/resolve/main/clf_num/default-of-credit-card-clients.csv
  <<: *tabular
tabular_miniboone:
  title: Grinsztajn's tabular benchmark
  url: https://huggingface.co/datasets/inria-soda/tabular-benchmark/resolve/main/clf_num/MiniBooNE.csv
  <<: *tabular
tabular_jannis:
  title: Grinsztajn's tabular benchmark
  url: https://huggingface.co/datasets/inria-soda/tabular-benchmark/resolve/main/clf_num/jannis.csv
  <<: *tabular
tabular_bioresponse:
  title: Grinsztajn's tabular benchmark
  url: https://huggingface.co/datasets/inria-soda/tabular-benchmark/resolve/main/clf_num/Bioresponse.csv
  <<: *tabular
