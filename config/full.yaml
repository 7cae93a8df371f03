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

  # The benchmark of Grinsztajn 2022. Outcome: label.
  tabular_pol: {reader: tabular, source: tabular_pol}
  tabular_eye_movements: {reader: tabular, source: tabular_eye_movements}
  tabular_heloc: {reader: tabular, source: tabular_heloc}
  tabular_credit: {reader: tabular, source: tabular_credit}
  tabular_miniboone: {reader: tabular, source: tabular_miniboone}
  tabular_jannis: {reader: tabular, source: tabular_jannis}
  tabular_bioresponse: {reader: tabular, source: tabular_bioresponse}
