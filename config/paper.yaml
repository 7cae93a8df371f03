# The papers' own protocols, as an overlay: --configfile config/full.yaml config/paper.yaml
# It is work for a cluster.
models:
  plato: &as_published {waves: 0}
  plato_no_messages: *as_published
  plato_features_only: *as_published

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
  metabric_subtype: &hundred
    splits: {method: hold_out, folds: 100}
    search: {trials: 1}
  simulation:
    <<: *hundred
    job_per_split: true
    studies:
      sweep: {separation: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]}
      removal: {splits: 10, remove: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90, 92, 94, 96, 98]}
  metabric_survival: &ten
    splits: {folds: 10}
    search: {trials: 1}
  tisch_malignancy: *ten
  tisch_cell_type: *ten
  tabular_pol: {<<: *ten, splits: {folds: 10, repeats: 10}}  # the top walks of 100 fits
  tabular_eye_movements: *ten
  tabular_heloc: *ten
  tabular_credit: *ten
  tabular_miniboone: *ten
  tabular_jannis: *ten
  tabular_bioresponse: *ten
