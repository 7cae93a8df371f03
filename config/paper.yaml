# The papers' own protocols, as an overlay: --configfile config/full.yaml config/paper.yaml
# It is work for a cluster.
experiments:
  # PLATO: 500 random trials; 60/20/20; 3 splits x 3 seeds.
  pdx_nsclc: &plato
    splits: {method: hold_out, folds: 3, test: 0.2, validation: 0.2}
    seeds: 3
    search: {trials: 500}
  pdx_cm: *plato
  pdx_pdac: *plato
  pdx_brca: *plato
  pdx_crc: *plato
  gdsc_ch: *plato
  gdsc_me: *plato
  gdsc_bc: *plato
  gdsc_sclc: *plato
  gdsc_nsclc: *plato
  gdsc_new_drugs: *plato

  # sTabNet: no search; 100 random hold-outs, or 10 folds.
  simulation: &hundred
    splits: {method: hold_out, folds: 100}
    search: {trials: 1}
  metabric_subtype: *hundred
  metabric_survival: &ten
    splits: {folds: 10}
    search: {trials: 1}
  tisch_malignancy: *ten
  tisch_cell_type: *ten
  tabular_pol: *ten
  tabular_eye_movements: *ten
  tabular_heloc: *ten
  tabular_credit: *ten
  tabular_miniboone: *ten
  tabular_jannis: *ten
  tabular_bioresponse: *ten
