# Every kind of experiment, on the files that toy.py writes.
nomenclature: hgnc
sources:
  hgnc: {path: hgnc.tsv}
graphs:
  toy:
    edge_lists: [edges.csv]
    drug_tables: [drugs.csv]
    embedding: {dimensions: 16, epochs: 10}
gene_sets:
  pathways: {path: pathways.gmt}

datasets:
  tumours:
    matrices:
      expression: {path: tumours.csv, scale: log}
    samples: {path: tumours_samples.csv}
  others:
    matrices:
      expression: {path: others.csv, scale: log}
    samples: {path: others_samples.csv}
  lines:
    matrices:
      expression: {path: lines.csv, scale: log}
    responses: {path: screen.csv}
  cells:
    matrices:
      expression: {path: cells.h5ad, scale: cell_counts, min_genes: 10}
  table: {reader: simulation, samples: 300, informative: 4, noise: 8, classes: 2, separation: 2}

models:
  stabnet: {epochs: 25, learning_rate: 0.01, control: false}
  plato: {epochs: 15, learning_rate: 0.01, control: false}

experiments:
  status:
    dataset: tumours
    task: classification
    target: status
    graph: toy
    mask: pathways
    enrichment: [pathways]
    models: [stabnet, ridge, ensemble]
    settings:
      stabnet: {control: true}
    splits: {folds: 3}
    bundles: [ensemble]
  level:
    dataset: tumours
    task: regression
    target: level
    batch: site
    graph: none
    enrichment: []
    models: [xgboost]
    splits: {method: by_batch}
    threads: 2
    bundles: []
  survival:
    dataset: tumours
    task: survival
    target: {time: months, event: died}
    covariates: [age]
    graph: none
    enrichment: []
    models: [ridge]
    splits: {folds: 2}
    bundles: []
  new_drugs:
    dataset: lines
    task: regression
    target: growth
    graph: toy
    enrichment: []
    models: [plato]
    splits: {unit: treatments, folds: 2}
    importance: []
    bundles: []
  transfer:
    dataset: others
    task: classification
    target: status
    graph: none
    mask: pathways
    enrichment: []
    models: [joint]
    settings:
      joint: {control: false}
    references: [status]
    transfer: {source: status}
    splits: {folds: 2}
    importance: []
    bundles: []
  cell_type:
    dataset: cells
    task: classification
    target: cell_type
    group: patient
    graph: none
    mask: pathways
    enrichment: []
    models: [stabnet]
    splits: {folds: 2}
    importance: []
    bundles: []
    studies: {umap: true}
  no_prior:
    dataset: table
    task: classification
    target: label
    models: [stabnet, ridge]
    splits: {folds: 2}
    importance: []
    bundles: []
    studies:
      sweep: {models: [ridge], separation: [0.1, 2]}
      removal: {models: [ridge], remove: [4]}
      top_walk: {splits: 1}

predictions:
  others:
    experiment: status
    model: ridge
    pathways: [pathways]
    matrices:
      expression: {path: others.csv}
    samples: {path: others_samples.csv}
