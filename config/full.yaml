# Both papers, from raw downloads.
nomenclature: hgnc

datasets:
  # Xenografts (Gao 2015). Outcome: best_average_response, the change in tumour volume in percent.
  pdx_nsclc: {reader: pdxe, tumour_type: NSCLC}
  pdx_cm: {reader: pdxe, tumour_type: CM}
  pdx_pdac: {reader: pdxe, tumour_type: PDAC}
  pdx_brca: {reader: pdxe, tumour_type: BRCA}
  pdx_crc: {reader: pdxe, tumour_type: CRC}

  # Cell lines (GDSC 8.5). Outcome: ln_ic50.
  gdsc_ch: {reader: gdsc, cancer_type: Chondrosarcoma}
  gdsc_me: {reader: gdsc, cancer_type: Melanoma}
  gdsc_bc: {reader: gdsc, cancer_type: Breast Carcinoma}
  gdsc_sclc: {reader: gdsc, cancer_type: Small Cell Lung Carcinoma}
  gdsc_nsclc: {reader: gdsc, cancer_type: Non-Small Cell Lung Carcinoma}
  gdsc_all: {reader: gdsc}

  metabric:
    reader: cbioportal
    source: brca_metabric
    matrices:
      expression: {member: data_mrna_illumina_microarray.txt, scale: log}
      mutation: {member: data_mutations.txt, scale: mutations}
  tcga_brca:
    reader: cbioportal
    source: brca_tcga
    matrices:
      expression: {member: data_mrna_seq_v2_rsem.txt, scale: linear}
  tcga_luad:
    reader: cbioportal
    source: luad_tcga
    matrices:
      expression: {member: data_mrna_seq_v2_rsem.txt, scale: linear}

  tisch_brca: {reader: tisch}

  simulation: {reader: simulation}

  # The benchmark of Grinsztajn 2022. Outcome: label.
  tabular_pol: {reader: tabular, source: tabular_pol}
  tabular_eye_movements: {reader: tabular, source: tabular_eye_movements}
  tabular_heloc: {reader: tabular, source: tabular_heloc}
  tabular_credit: {reader: tabular, source: tabular_credit}
  tabular_miniboone: {reader: tabular, source: tabular_miniboone}
  tabular_jannis: {reader: tabular, source: tabular_jannis}
  tabular_bioresponse: {reader: tabular, source: tabular_bioresponse}

# PLATO's Table 3 and sTabNet's comparisons are variants of the two networks.
models:
  plato_no_waves: {model: plato, waves: 0, control: false}  # the paper's first layer
  stabnet_no_attention: {model: stabnet, attention: none, control: false}
  stabnet_dot: {model: stabnet, attention: dot, control: false}
  stabnet_scaled_dot: {model: stabnet, attention: scaled_dot, control: false}
  stabnet_cosine: {model: stabnet, attention: cosine, control: false}
  stabnet_relu_units: {model: stabnet, unit_activation: relu, control: false}
  stabnet_sigmoid_units: {model: stabnet, unit_activation: sigmoid, control: false}
  stabnet_walks: {model: stabnet, mask: walks, control: false}

# The budget is meant for one night on a workstation. config/paper.yaml has the papers' own.
experiments:
  pdx_nsclc: &pdx
    description: Drug response of lung cancer xenografts
    dataset: pdx_nsclc
    task: regression
    target: best_average_response
    graph: biomedical
    mask: go_current
    enrichment: [go_current, reactome_current]
    models:
      [plato, stabnet, joint, ridge, lasso, pca, stg, xgboost, diet, mlp, node, tabtransformer, tabnet, kernel_ridge,
       ensemble]
    search: {trials: 10}
    importance: [plato]
    bundles: [plato, kernel_ridge]
    job_per_split: true
  pdx_cm: {<<: *pdx, dataset: pdx_cm, description: Drug response of melanoma xenografts}
  pdx_pdac: {<<: *pdx, dataset: pdx_pdac, description: Drug response of pancreatic cancer xenografts, development: true}
  pdx_brca:
    <<: *pdx
    description: Drug response of breast cancer xenografts
    dataset: pdx_brca
    development: true
    models:
      [plato, plato_no_messages, plato_no_waves, plato_features_only, stabnet, joint, ridge, lasso, pca, stg, xgboost,
       diet, mlp, node, tabtransformer, tabnet, kernel_ridge, ensemble]
  pdx_crc: {<<: *pdx, dataset: pdx_crc, description: Drug response of colorectal cancer xenografts}

  gdsc_ch: &gdsc
    <<: *pdx
    description: Drug response of chondrosarcoma lines
    dataset: gdsc_ch
    target: ln_ic50
  gdsc_me: {<<: *gdsc, dataset: gdsc_me, description: Drug response of melanoma lines}
  gdsc_bc: {<<: *gdsc, dataset: gdsc_bc, description: Drug response of breast cancer lines, development: true}
  gdsc_sclc: {<<: *gdsc, dataset: gdsc_sclc, description: Drug response of small cell lung cancer lines}
  gdsc_nsclc: {<<: *gdsc, dataset: gdsc_nsclc, description: Drug response of non-small cell lung cancer lines}
  gdsc_new_drugs:
    <<: *gdsc
    description: Response of all cell lines to drugs that were never seen in training
    dataset: gdsc_all
    models: [plato, stabnet, joint, ridge, kernel_ridge, ensemble]
    splits: {unit: treatments}
    importance: []

  simulation:
    description: Six simulated classes, with known informative features
    dataset: simulation
    task: classification
    target: label
    development: true
    mask: random
    models: [stabnet, xgboost]
    settings:
      # Chosen on data seeds 1 to 3. Early stopping would end a hard task before attention has sorted the features.
      stabnet:
        control: false
        attention: scaled_dot
        unit_activation: relu
        activation: leaky_relu
        width: 64
        dropout: 0.3
        learning_rate: 0.1
        weight_decay: 0.0025
        noise: 0
        batch_size: 320
        epochs: 200
        patience: null
    studies:
      sweep:
        separation: [0.1, 0.3, 0.5, 0.7, 1.0]
        noise: [10, 90, 290, 990]
        epochs: [10, 50, 200, 800]
      removal: {remove: [1, 2, 4, 6, 8, 10, 20, 50, 90, 95]}

  metabric_subtype:
    description: Molecular subtype of breast tumours, from expression and mutations (METABRIC)
    dataset: metabric
    task: classification
    target: CLAUDIN_SUBTYPE
    development: true
    min_class_size: 20
    graph: biomedical
    mask: go_current
    enrichment: [disgenet, go_current, reactome_current]
    models:
      [stabnet, stabnet_no_attention, stabnet_dot, stabnet_scaled_dot, stabnet_cosine, stabnet_relu_units,
       stabnet_sigmoid_units, stabnet_walks, plato, joint, xgboost, ridge, mlp, cnn, ensemble]
    search: {trials: 10}
    importance: [stabnet, plato, xgboost]
    bundles: [stabnet, plato]
  metabric_survival:
    description: Overall survival of breast cancer patients (METABRIC)
    dataset: metabric
    task: survival
    target: {time: OS_MONTHS, event: OS_STATUS}
    development: true
    covariates: [AGE_AT_DIAGNOSIS, LYMPH_NODES_EXAMINED_POSITIVE, NPI]
    graph: biomedical
    mask: go_current
    enrichment: [disgenet, go_current, reactome_current]
    models:  # the paper uses scaled dot attention here
      [stabnet, stabnet_scaled_dot, plato, joint, ridge, xgboost, survival_boosting, componentwise_boosting,
       survival_svm, ensemble]
    search: {trials: 10}
    importance: [stabnet]
    bundles: [stabnet, ridge]

  # The paper names no label for TCGA. Both of these are binary, as its are.
  transfer_brca: &transfer
    description: Luminal A against the other subtypes (TCGA-BRCA), starting from METABRIC
    dataset: tcga_brca
    task: classification
    target: SUBTYPE
    positive: BRCA_LumA
    graph: biomedical
    mask: go_current
    enrichment: []
    models: [joint, ridge, xgboost, ensemble]
    transfer: {source: metabric_subtype, models: [stabnet, plato], shares: [0.1, 0.25, 0.5]}
    splits: {folds: 10}
    importance: []
    bundles: [stabnet_fine_tuned]
  transfer_luad:
    <<: *transfer
    description: Stage I against later stages of lung adenocarcinoma (TCGA-LUAD), starting from METABRIC
    dataset: tcga_luad
    target: AJCC_PATHOLOGIC_TUMOR_STAGE
    positive: [STAGE I, STAGE IA, STAGE IB]

  tisch_malignancy: &tisch
    description: Malignant cells against all others (TISCH2)
    dataset: tisch_brca
    task: classification
    target: Celltype (malignancy)
    positive: Malignant cells
    group: Donor
    graph: none
    mask: go_current
    enrichment: [go_current]
    models: [stabnet, xgboost, ensemble]
    importance: [stabnet]
    bundles: [stabnet]
    job_per_split: true
    studies: {umap: true}
  tisch_cell_type:
    <<: *tisch
    description: Cell types (TISCH2)
    target: Celltype (minor-lineage)
    positive: null
    min_class_size: 30

  tabular_pol: &tabular
    description: A table with no prior (Grinsztajn's benchmark)
    dataset: tabular_pol
    task: classification
    target: label
    development: true
    models: [stabnet, xgboost, ridge, ensemble]
    settings:
      stabnet:  # many samples and few features want a deeper network that is held back less
        {unit_attention: true, layers: 2, width: 128, learning_rate: 0.003, dropout: 0, weight_decay: 0.0001}
    search: {trials: 10}
    importance: [stabnet]
    bundles: [stabnet]
    studies: {top_walk: true}
  tabular_eye_movements: {<<: *tabular, dataset: tabular_eye_movements, development: false}
  tabular_heloc: {<<: *tabular, dataset: tabular_heloc, development: false}
  tabular_credit: {<<: *tabular, dataset: tabular_credit, development: false}
  tabular_miniboone: {<<: *tabular, dataset: tabular_miniboone, development: false}
  tabular_jannis: {<<: *tabular, dataset: tabular_jannis, development: false}
  tabular_bioresponse: {<<: *tabular, dataset: tabular_bioresponse, development: false}
