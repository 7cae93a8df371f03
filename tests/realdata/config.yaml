# An overlay that points config/full.yaml's sources at the real stand-ins in ../shared/data/.
# Paths are relative to the working directory.
sources:
  hgnc: {path: ../shared/data/graph/hgnc_complete_set.txt.gz}
  go: {path: ../shared/data/graph/go.obo.gz}
  goa: {path: ../shared/data/graph/goa_human.gaf.gz}
  reactome: {path: ../shared/data/gene_sets/ReactomePathways.gmt.gz}
  enrichr_disgenet: {path: ../shared/data/gene_sets/DisGeNET_curated_v7.gmt.gz}
  string_links: {path: ../shared/data/graph/9606.protein.links.min700.txt.gz}
  string_info: {path: ../shared/data/graph/9606.protein.info.v12.0.txt.gz}
  string_actions: {path: ../shared/data/graph/9606.protein.actions.excerpt.txt.gz}
  string_actions_info: {path: ../shared/data/graph/9606.protein.info.v12.0.txt.gz}  # v11.0's has no stand-in
  biogrid: {path: ../shared/data/graph/biogrid_excerpt.tab3.txt.gz}
  huri: {path: ../shared/data/graph/HuRI.tsv.gz}
  multiscale: {path: ../shared/data/graph/multiscale_interactome.tar.gz}
  hpo: {path: ../shared/data/graph/hp.obo.gz}
  hpo_annotations: {path: ../shared/data/graph/phenotype.hpoa.gz}
  mondo_umls: {path: ../shared/data/graph/mondo_exactmatch_umls.sssom.tsv.gz}
  mondo_omim: {path: ../shared/data/graph/mondo_exactmatch_omim.sssom.tsv.gz}
  mondo_orphanet: {path: ../shared/data/graph/mondo_exactmatch_orphanet.sssom.tsv.gz}
  disgenet: {path: ../shared/data/graph/curated_gene_disease_associations.tsv.gz}
  drugbank: {path: ../shared/data/graph/drugbank_2015_minimal.xml.gz}
  repurposing_drugs: {path: ../shared/data/graph/repurposing_drugs_20200324.txt.gz}
  repurposing_samples: {path: ../shared/data/graph/repurposing_samples_20200324.txt.gz}
  sider: {path: ../shared/data/graph/meddra_all_se.tsv.gz}
  pdxe: {path: ../shared/data/pdxe/gao2015_supplement.xlsx}
  gdsc1: {path: ../shared/data/gdsc/GDSC1_fitted_dose_response_27Oct23.xlsx}
  gdsc2: {path: ../shared/data/gdsc/GDSC2_fitted_dose_response_27Oct23.xlsx}
  gdsc_compounds: {path: ../shared/data/gdsc/screened_compounds_rel_8.5.csv}
  gdsc_models: {path: ../shared/data/gdsc/model_list_2024.csv.gz}
  gdsc_rnaseq: {path: ../shared/data/gdsc/rnaseq_20191101_excerpt.zip}
  gdsc_genes: {path: ../shared/data/gdsc/gene_identifiers.csv.gz}
  brca_metabric: {path: ../shared/data/cbioportal/brca_metabric.tar.gz}
  brca_tcga: {path: ../shared/data/cbioportal/brca_tcga_pan_can_atlas_2018.tar.gz}
  luad_tcga: {path: ../shared/data/cbioportal/luad_tcga_pan_can_atlas_2018.tar.gz}
  tisch_expression: {path: ../shared/data/tisch2/PAAD_GSE111672_expression.h5}
  tisch_cells: {path: ../shared/data/tisch2/PAAD_GSE111672_CellMetainfo_table.tsv}
  tabular_pol: {path: ../shared/data/tabular/pol.csv.gz}
  tabular_heloc: {path: ../shared/data/tabular/heloc.csv.gz}
  tabular_credit: {path: ../shared/data/tabular/default-of-credit-card-clients.csv.gz}
  # tabular_eye_movements, tabular_miniboone, tabular_jannis and tabular_bioresponse have no stand-in.

# The stand-ins hold z-scores where upstream has read counts or intensities.
datasets:
  gdsc_ch: &gdsc
    expression: {path: ../shared/data/gdsc/expression_array_zscored.tsv.gz, scale: log}
  gdsc_me: *gdsc
  gdsc_bc: *gdsc
  gdsc_sclc: *gdsc
  gdsc_nsclc: *gdsc
  gdsc_all: *gdsc
  metabric:
    matrices:
      expression: {member: data_mrna_illumina_microarray_zscores_ref_diploid_samples.txt, scale: log}
  tcga_brca: &tcga
    matrices:
      expression: {member: data_mrna_seq_v2_rsem_zscores_ref_diploid_samples.txt, scale: as_is}
  tcga_luad: *tcga

# The experiments that have a stand-in.
run:
  [pdx_nsclc, pdx_cm, pdx_pdac, pdx_brca, pdx_crc, gdsc_ch, gdsc_me, gdsc_bc, gdsc_sclc, gdsc_nsclc, gdsc_new_drugs,
   simulation, metabric_subtype, metabric_survival, transfer_brca, transfer_luad, tisch_malignancy, tisch_cell_type,
   tabular_pol, tabular_heloc, tabular_credit]

# A budget for 2 cores: every model runs at its defaults, which are a search's first trial.
experiments:
  pdx_nsclc: &pdx
    search: {trials: 1}
    importance: [joint]
    bundles: []
    job_per_split: false
  pdx_cm: *pdx
  pdx_pdac: *pdx
  pdx_brca: {<<: *pdx, importance: [plato, joint], bundles: [plato]}
  pdx_crc: *pdx
  gdsc_ch: {<<: *pdx, importance: []}
  gdsc_me: &lines
    <<: *pdx
    models: [plato, stabnet, joint, ridge, kernel_ridge, xgboost, ensemble]
    splits: {method: hold_out, folds: 3}
  gdsc_bc: *lines
  gdsc_sclc: *lines
  gdsc_nsclc: *lines
  gdsc_new_drugs:
    <<: *pdx
    splits: {folds: 3}
    settings: {plato: {epochs: 20}, stabnet: {epochs: 20, control: false}}
    importance: []

  simulation:
    studies:
      sweep: {splits: 3, separation: [0.1, 0.3, 0.5, 1.0], noise: [10, 290, 990], epochs: [10, 50, 200]}
      removal: {splits: 2, remove: [2, 5, 10, 50, 90]}
  metabric_subtype: {search: {trials: 1}, settings: {plato: {control: false}}, importance: [stabnet]}
  metabric_survival: {search: {trials: 1}, bundles: []}
  transfer_brca: &transfer
    transfer: {shares: [0.1, 0.3]}
    settings: {plato: {control: false}, stabnet: {control: false}, joint: {control: false}}
    bundles: []
  transfer_luad: *transfer
  tisch_malignancy: &tisch
    group: null  # the stand-in is one patient's tumour
    splits: {folds: 3}
    settings:
      stabnet: {control: false}
    importance: []
    bundles: []
    job_per_split: false
  tisch_cell_type: *tisch
  tabular_pol: &tabular
    search: {trials: 1}
    bundles: []
    studies: {top_walk: {splits: 2}}
  tabular_heloc: *tabular
  tabular_credit: *tabular
