# The embedded example: two cohorts of breast tumours. It needs no network. docs/config.md explains every key.
datasets:
  gse1992:
    matrices:
      expression: {path: resources/example/gse1992_expression.tsv.gz, scale: log}
    samples: {path: resources/example/gse1992_samples.tsv}
  gse3143:
    matrices:
      expression: {path: resources/example/gse3143_expression.tsv.gz, scale: log}
    samples: {path: resources/example/gse3143_samples.tsv}

experiments:
  er_status:
    description: Oestrogen receptor status of breast tumours (GSE1992)
    dataset: gse1992
    task: classification
    target: er_status
    development: true
  overall_survival:
    description: Overall survival of breast cancer patients (GSE3143)
    dataset: gse3143
    task: survival
    target: {time: time_months, event: event}
    development: true
  er_transfer:
    description: Oestrogen receptor status on another platform (GSE3143), with the help of GSE1992
    dataset: gse3143
    task: classification
    target: er_status
    development: true
    models: [joint, ridge]
    references: [er_status]
    transfer: {source: er_status, models: [stabnet]}
    settings:
      stabnet: {control: false}
      joint: {control: false}
    importance: [ridge]
    bundles: [joint, stabnet_fine_tuned]
  er_both_cohorts:
    description: Oestrogen receptor status in both cohorts, each left out in turn
    dataset: [gse1992, gse3143]
    task: classification
    target: er_status
    development: true
    models: [joint, ridge]
    settings:
      joint: {control: false}
    importance: [ridge]
    bundles: [joint]
