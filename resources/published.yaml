# Published results that `references` takes by name. `PublishedResult` in src/priortab/config/published.py explains
# the keys. Meanings, directions, cohorts and citations are model-labelled: check the paper before you rely on one.
# Citations are unverified, unless `is_citation_checked`: then the DOI or PMID is the one in the collection's own
# files. The cohorts, their accessions and each `credit` are unverified throughout.
# No address here has been tested. A file with a checksum was read and checked from a copy.
#
# In a collection, each entry takes the `shared` keys and then its own. In a text, {key} is the entry's key, and any
# other {name} is that key of the entry.

# What a high score goes with. `high` and `low` are patterns for the words of a class's label or a column's heading.
# `risk` is the sign for a survival outcome.
outcomes:
  poor_outcome:
    risk: 1
    high: &poor dead|died|deaths?|deceased|relapsed?|recurrence|recurred|metasta(?:sis|ses|tic)|progress(?:ion|ed|or)|risk|short|poor
    low: &good alive|living|survived|survivors?|long|good
  good_outcome: {risk: -1, high: *good, low: *poor}
  response:
    high: &responds respon(?:se|ders?|ded|ding|sive)|benefit|sensitive|cr|pr|pcr|dcb
    low: &resists nr|pd|rd|ndb|resistan(?:t|ce)|refractory|progressive
  resistance: {high: *resists, low: *responds}
  mutation: {high: "mut(?:ant|ated|ation)?|altered", low: "wt|wild ?type"}
  disease: {high: "cases?|patients?|diseased?|affected|tumou?rs?|cancer", low: "controls?|ctrl|healthy|hc|normal"}
  active_tb: {high: "active|[ap]?tb|tuberculosis", low: "latent|ltbi|controls?|ctrl|healthy|hc"}
  high_grade: {high: grade, low: ""}

# The GEO samples of some series that `identified_by` names, so that a cohort is known by its IDs alone.
series:
  GSE1827: [31819, 31926]
  GSE12418: [311938, 311991]
  GSE101705: [2712676, 2712719]
  GSE107991: [2886035, 2886088]
  GSE107992: [2886089, 2886135]

# The tissue source sites of each TCGA project, as in TCGA-SITE-PATIENT. They are the GDC's codes, taken at second
# hand and checked against real barcodes of breast, lung and bowel cancer. A site that is not here may be any project's.
tcga_sites:
  ACC: OR OU P6 PA PK
  BLCA: 2F 4Z 5N BL BT C4 CF CU DK E5 E7 FD FJ FT G2 GC GD GU GV H4 HQ K4 KQ LC LT MV PQ R3 S5 SY UY X5 XF YC YF ZF
  BRCA: 3C 3J 4H 5L 5T A1 A2 A7 A8 AC AN AO AQ AR B6 BH C8 D8 E2 E9 EW GI GM HN JL LD LL LQ MS OK OL PE PL S3 TV UL UU
    V7 W8 WT XX Z7
  CESC: 2W 4J BI C5 DG DR DS EA EK EX FU GH HG HM IR JW JX LP LS MA MU MY PN Q1 QV R2 RA UC VS WL XS ZJ ZX
  CHOL: 3X 4G 5A W5 W6 W7 WD YR ZD ZH ZK ZU
  COAD: 3L 4N 4T 5M A6 AA AD AM AU AY AZ CA CK CM D5 DM F4 G4 NH QG QL R1 RU SK SS T9 VK WS WU
  DLBC: FA FF FM G8 GR GS GZ H3 PB RQ VB
  ESCA: 2H 2M IC IG JY JZ KA KH L5 L7 LN M9 Q9 R6 RE S8 V5 VR X8 XB XP Z6 ZR
  GBM: 02 06 08 12 14 15 16 19 26 27 28 32 41 4W 65 74 76 81 87 OX RR
  HNSC: 4P BA BB C9 CN CQ CR CV CX D6 DQ F7 H7 HD HL IQ JA KU MT MZ NM P3 QK R7 RH RS ST T2 T3 TG TN UF UP WA
  KICH: KL KM KN KO NP UW
  KIRC: 3Z 6D A3 AK AS B0 B2 B4 B8 BP CB CJ CW CZ DV EU G6 GK MM MW T7 V8 WM
  KIRP: 2K 2Z 4A 5P A4 AL AT B1 B3 B9 BQ DW DZ EV F9 G7 GL HE IA IZ J7 KV L8 MH O9 P4 PJ Q2 SX UN UZ V9 WN Y8
  LAML: 5J AB GP IJ PH Q4 Y3
  LGG: CS DB DH DU E1 EZ F6 FG FN HK HT HW IK KT P5 QH R8 RY S9 TM TQ VM VV VW W9 WH WY
  LIHC: 2V 2Y 3K 4R 5C 5R BC BD BW CC DD ED EP ES FV G3 GJ HP K7 KR LG MI MR NI O8 PD QA RC RG T1 UB UV WJ WQ WX XR YA
    ZP ZS
  LUAD: 05 17 35 38 44 49 4B 50 53 55 62 64 67 69 71 73 75 78 80 83 86 91 93 95 97 99 J2 L4 L9 ME MN MP NB NJ O1 S2 T6
  LUSC: 11 18 21 22 33 34 37 39 43 46 51 52 56 58 60 63 66 68 6A 70 77 79 82 85 90 92 94 96 98 J1 L3 LA MF ML NC NK O2
    OC UJ WG XC ZE
  MESO: 3H 3U LK MQ NQ SC SH TS UD UT XT YS ZN
  OV: 01 04 09 10 13 20 23 24 25 29 30 31 36 3P 42 4D 57 59 5X 61 72 OY QJ R9 VG WR
  PAAD: 2J 2L 2P 3A 3E 5Q F2 FB FQ FZ H6 H8 HV HZ IB KG L1 LB M8 OE P9 PZ Q3 RB RL RV S4 SD US WF XD XN YB YH YY Z5 Z8
    ZW
  PCPG: P7 P8 PR QR QT RM RT RW RX S7 SA SE SP SQ SR TT VZ W2 WB XG
  PRAD: 2A 4L 4S CH EJ FC G9 H9 HC HI J4 J9 KC KK M7 MG QU SU TK TP UR V1 V2 VN VP WW X4 XA XJ XK XQ Y6 YJ YL ZG
  READ: 6G AF AG AH BM CI CL DC DT DY EF EI F5 G5 VL
  SARC: 3B 3R 3W 4Q 4Y 5D DX FX HB HS IE IF IS IW JV K1 KD KF LI MB MJ MO N1 PC PT QC QQ RN SG SI UE VT WK WP X2 X6 X9
    Y5 YW Z3 Z4
  SKCM: 3N BF D3 D9 DA EB EE ER FR FS FW GF GN HR IH K8 LH NS OD QB RP TE TR W3 WE XV YD YG YN Z2
  STAD: 2N 3M B7 BR CD CG D7 EQ F1 FP H1 HA HF HH HJ HU IN IP KB KZ MX QW R5 RD SW TL V6 VA VQ VX YX ZA ZQ
  TGCT: 2G 2X 4K S6 SB SN SO VF W4 WZ X3 XE XY YU ZM
  THCA: 4C 5F BJ CE DE DJ DO E3 E8 EL EM ET FE FH FK FY GE H2 IM J8 KS L6 MK OJ QD
  THYM: 1Z 3G 3Q 3S 3T 4V 4X 5G 5K 5U 5V X7 XH XM XU YT ZB ZC ZL ZT
  UCEC: 2E 4E 5B 5S 5W A5 AJ AP AW AX B5 BG BK BS D1 DF DI E6 EC EO EY FI FL GG H5 JU K6 KE KJ KP PG QF QS SJ SL
  UCS: N5 N6 N7 N8 N9 NA ND NF NG QM QN
  UVM: 5H RZ V3 V4 VD WC YV YZ

# The cohorts of some of MSigDB's sets, by how the set's name starts.
msigdb_cohorts:
  TCGA_: TCGA
  VERHAAK_GLIOBLASTOMA_: TCGA
  VANTVEER_: &veer vantveer|veer|NKI
  CHIARETTI_: chiaretti
  BLAVERI_: GSE1827|blaveri
  PARTHEEN_: GSE12418|partheen
  BONOME_: GSE26712|bonome
  SMID_BREAST_: GSE2034
  WANG_METASTASIS_OF_BREAST_: GSE2034
  SOTIRIOU_: GSE2990|GSE6532
  WATANABE_COLON_CANCER_MSI: GSE4554
  SHEDDEN_: GSE68465|shedden
  GOLUB_: golub

collections:
  - shared:
      name: tcga_{key}_survival
      title: OncoLnc
      url: https://raw.githubusercontent.com/OmnesRes/onco_lnc/e8d20e43026ffe4651bd25783db36cabc2c1519f/mrna/cox/{key}/coeffs_pvalues.txt
      licence: MIT
      citation: Anaya 2016, PeerJ Computer Science 2:e67
      reader: oncolnc
      meaning: Each gene's Cox statistic for overall survival in {cancer}
      direction: shorter survival
      goes_with: [poor_outcome]
      cohorts: TCGA-{key}
      tcga_project: "{key}"
      identified_by: TCGA
      keywords: cancer prognosis death relapse {also}
      also: ""
    entries:
      BLCA: {cancer: bladder cancer, also: urothelial, sha256: ed528339ff8f1e25e6141a7b741800583714a56dbfbb09e86a7ca31fbe073dfc}
      BRCA: {cancer: breast cancer, sha256: fc42074aa4b126951dbbb8ce88bf613e4c0a17c9a569fae91e0aabf2839e5412}
      CESC: {cancer: cervical cancer, also: cervix, sha256: 10e415d202908d1680d0773ca2b4d59dc383d424cc6956550724eab84d646cde}
      COAD: {cancer: colon cancer, also: colorectal crc, sha256: 605dcdcc55c876f1a6e51eed61b8ac769e17228bd5ee3b89689295134e94ae0e}
      ESCA: {cancer: oesophageal cancer, also: esophageal esophagus oesophagus, sha256: 5321a96dbb690a767749aadb818dd8f301176980b7e6477768e1f7f8a74fa216}
      GBM: {cancer: glioblastoma, also: brain glioma, sha256: 18c66f315f4b64d6553fb7050127e154deb764c0e4757f718ec3f00bf19be60b}
      HNSC: {cancer: head and neck squamous cancer, also: hnscc oral, sha256: 9a66b692a82c089b818837d759f7591067f366e9c9bbba859f3fd83965e69997}
      KIRC: {cancer: clear cell kidney cancer, also: renal ccrcc, sha256: 7e6bcad1509b2178f6d86a7b21c5cb744a5f5ecb67fe37a1c7c182b35e2c7125}
      KIRP: {cancer: papillary kidney cancer, also: renal, sha256: 46714b60d7de2436609ec7f37acb91829cc8ccb3742e80ecf5b519fbeb77a867}
      LAML: {cancer: acute myeloid leukaemia, also: leukemia aml, sha256: af462dcbee460fbc29af49ce97ac6b1b959db935ecbb05781387e36ea3db4b14}
      LGG: {cancer: lower-grade glioma, also: brain, sha256: bc549b4c9bf32b5325d15ff549feff8ff56d627b0835ba11b9dbc0d7ccc27281}
      LIHC: {cancer: liver cancer, also: hepatocellular hcc, sha256: 03e5510227a971b99606002b1f6cdd03da9cefe66e3d35b13b4d31342ddc05ad}
      LUAD: {cancer: lung adenocarcinoma, also: nsclc, sha256: 2b89b6292b6d96d3580ae2b95810504c41e1ef10ae24972249416cf184bb68e2}
      LUSC: {cancer: lung squamous cancer, also: nsclc, sha256: 2417343017eb784b1dd39d74925bd3b94ea47d7a9adbb59fb2ffe15f2f0ca8df}
      OV: {cancer: serous ovarian cancer, also: ovary, sha256: f20773313758194d251d68e9136e299bd60b69562b7e05de855d6d8199f54dfd}
      PAAD: {cancer: pancreatic cancer, also: pancreas pdac, sha256: c1e169289a7b9576a76f3110f56085a238fdcb8fc6b51a95a09b5ba7c7cde304}
      READ: {cancer: rectal cancer, also: rectum colorectal crc, sha256: a82f28e973900bd10e359f8eeb1a713d555de2d1f5194d515fcc4f4cd98644fd}
      SARC: {cancer: sarcoma, sha256: 43c65ccc44d480fc0a0843c6481337e0d7397f21416e36b2c34b26728911d8aa}
      SKCM: {cancer: melanoma, also: skin, sha256: 050a6a4850e44b9d44660d7f30cda5952670dac589bce67e4ae0098d9bb23d8b}
      STAD: {cancer: stomach cancer, also: gastric, sha256: 197c8eda7423027d257f1b87e10a52fb4c1d860135c24b58b3c9f29fa1548db9}
      UCEC: {cancer: endometrial cancer, also: uterine uterus, sha256: 088d95792da83795fdc99ea9dcd57089a651bcd48d9c3e383440ccb31ba24d7e}

  - shared:
      name: tcga_{key}_mutation
      title: TCGA's pan-cancer classifiers
      url: https://raw.githubusercontent.com/greenelab/pancancer/d1b3de7fa387d0a44d0a4468b0ac30918ed66886/classifiers/{key}/classifier_coefficients.tsv
      licence: BSD-3-Clause
      citation: Way et al. 2018, Cell Reports 23:172
      reader: pancancer
      meaning: A pan-cancer classifier's weights for {change}
      direction: "{change}"
      goes_with: [mutation]
      cohorts: TCGA, many cancer types
      identified_by: TCGA
      keywords: mutant mutated tumour
    entries:
      TP53:
        change: loss or mutation of TP53
        words: t?p53
        keywords: mutant mutated tumour p53
        citation: Knijnenburg et al. 2018, Cell Reports 23:239
        sha256: aab6e9b271e90230796341ee5261abebb04f1ec4ece9910a19adf7c79534bc52
      RAS:
        change: mutation or gain of KRAS, NRAS or HRAS
        words: "[knh]?ras"
        sha256: 6004f415c6c9803539ebb1edc0506eb026b3545e8eb9bb401523e5a97c18b8fa
      NF1:
        change: loss or mutation of NF1
        words: nf1
        sha256: b703499c7f9f48561cc42701c5bacc9c6d3046a9fd4a12f8a7f95fcc473273f8

  - shared: &genefu
      title: genefu
      source: genefu_{file}
      url: https://raw.githubusercontent.com/bhklab/genefu/9c9b66d1ef22cbfda1df75b626d2dbc68fb9b25c/data/{file}.rda
      licence: Artistic-2.0
      credit: Gendoo et al. 2016, Bioinformatics 32:1097
      reader: genefu
      keywords: survival prognosis relapse metastasis
    entries:
      genomic_grade:
        source: genefu_ggi
        file: sig.ggi
        sha256: 07ac65e10bba5f581e4ff8d39eb5c3b561372d42174ae13d386cfd2577663df2
        member: grade
        meaning: The genomic grade index of breast cancer, which is mostly proliferation
        direction: high grade, and relapse
        goes_with: [high_grade, poor_outcome]
        cohorts: 64 ER-positive tumours of GSE2990, which GSE6532 repeats
        identified_by: GSE2990|GSE6532
        citation: Sotiriou et al. 2006, Journal of the National Cancer Institute 98:262
      gene70:
        source: genefu_gene70
        file: sig.gene70
        sha256: 83362ba148219237aa282c81a6312bd7de04e55ded149fab5a6fee57e0e89f96
        member: correlation
        meaning: MammaPrint's 70 genes in breast cancer, each weighted by its correlation with metastasis
        direction: distant metastasis within five years
        goes_with: [poor_outcome]
        cohorts: 78 patients of the Netherlands Cancer Institute, most of whom are also in NKI-295
        identified_by: *veer
        citation: van 't Veer et al. 2002, Nature 415:530
      oncotype:
        source: genefu_oncotype
        file: sig.oncotypedx
        sha256: 1820b10e2b28d340cd7bc000f5b201e461d8318b5398f05f6523e8ee10f214d7
        member: weight
        meaning: Oncotype DX's 16 cancer genes and their weights, for ER-positive breast cancer
        direction: recurrence
        goes_with: [poor_outcome]
        cohorts: NSABP B-20 and two hospital series
        identified_by: NSABP
        citation: Paik et al. 2004, New England Journal of Medicine 351:2817
      loi_pik3ca:
        source: genefu_pik3ca
        file: sig.pik3cags
        sha256: 85e7b4b8688d1c4df6ac88aaaa6b3ecc48d2bed0d3b7fb649fb14e3bddc0bf72
        member: coefficient
        meaning: The signature of PIK3CA mutation in ER-positive breast cancer
        direction: mutation of PIK3CA
        goes_with: [mutation]
        words: pik3ca
        keywords: mutant mutated pi3k
        cohorts: Tamoxifen-treated tumours of GSE6532 and GSE9195
        identified_by: GSE2990|GSE6532|GSE9195
        citation: Loi et al. 2010, PNAS 107:10208

  - shared:
      <<: *genefu
      name: desmedt_{key}
      file: mod1
      sha256: a96ee51d3f5f2c676ea19cbbf097c17b23ed8f50013269c351422dbab036e3d6
      member: "{key}"
      meaning: The module of {process} in breast cancer, whose genes go with {key}
      direction: more {process}
      keywords: ""
      cohorts: NKI's and Rotterdam's (GSE2034)
      identified_by: vantveer|veer|NKI|GSE2034
      citation: Desmedt et al. 2008, Clinical Cancer Research 14:5158
    entries:
      ESR1: {process: oestrogen receptor signalling, words: "er|esr1|o?estrogen(?: receptor)?", keywords: er estrogen}
      ERBB2: {process: HER2 signalling, words: her2|erbb2}
      AURKA: {process: proliferation, goes_with: [high_grade, poor_outcome], keywords: grade survival prognosis relapse}
      PLAU: {process: invasion}
      VEGF: {process: angiogenesis}
      STAT1: {process: immune response}
      CASP3: {process: apoptosis}

  - shared:
      <<: *genefu
      name: pam50_{key}
      file: pam50
      sha256: 766cbeff768d725fd1c800b793d3a0e4d8b71b3fa3d15950410ef076352e7121
      reader: pam50
      member: "{key}"
      meaning: PAM50's centroid of {subtype} breast cancer, less the mean of the other four
      direction: the {subtype} subtype
      keywords: subtype
      cohorts: The University of North Carolina's (GSE10886), which overlap its earlier series
      identified_by: GSE10886|GSE1992|GSE2740|GSE2741|GSE6128|GSE6130
      citation: Parker et al. 2009, Journal of Clinical Oncology 27:1160
    entries:
      Basal: {subtype: basal-like, words: basal}
      Her2: {subtype: HER2-enriched, words: "her2e?"}
      LumA: {subtype: luminal A, words: "lum(?:inal)? ?a"}
      LumB: {subtype: luminal B, words: "lum(?:inal)? ?b"}
      Normal: {subtype: normal-like, words: normal like}

  - shared:
      title: SignatureSets
      url: https://raw.githubusercontent.com/bhklab/SignatureSets/ed57eb0555e6ea91fada846bbec10b8409ca198f/data-raw/IO/{file}.csv
      licence: MIT
      reader: signature_sets
      is_citation_checked: true
      direction: response to checkpoint blockade, and longer survival
      goes_with: [response, good_outcome]
      keywords: immunotherapy checkpoint icb pd1 pdl1 ctla4 response responder survival cancer melanoma
    entries:
      ayers_t_cell_inflamed:
        file: Tcell-inflamed_Ayers
        sha256: 0e095614485badf77333b0bf423b2028ba23d4bd55aaaa6e5a2d3743ad13cc4c
        meaning: The 18 genes of a T-cell-inflamed tumour, for response to pembrolizumab
        cohorts: The KEYNOTE-001, -012 and -028 trials
        identified_by: KEYNOTE
        citation: &ayers Ayers et al. 2017, PMID 28650338
      ayers_interferon:
        file: IFN_Ayers
        sha256: 41bd0d276eb4b17c2ad6e6dd8b64380ae4bbbf5fdcf2f3040a829aadab8b60d6
        meaning: Six genes of interferon gamma signalling, for response to pembrolizumab
        cohorts: Melanomas of the KEYNOTE-001 trial
        identified_by: KEYNOTE
        citation: *ayers
      thompson_antigen_presentation:
        file: APM_Thompson
        sha256: 516b732981880437647af20175efdb8dfe66e367db54c956f79fb209bed67a2a
        meaning: Eight genes of antigen processing and presentation, in lung cancer and melanoma
        cohorts: Genes chosen by function; tested on the authors' lung cancers and on public melanomas
        citation: Thompson et al. 2020, PMID 33028693
      rooney_cytolytic:
        file: CYT_Rooney
        sha256: e7a315a884560d694aad5cb4934cffcf742bca0b3fd7d7e1489efa3db6115ba5
        meaning: The cytolytic activity of a tumour's immune cells, from GZMA and PRF1
        cohorts: Genes chosen by function; studied in TCGA
        citation: Rooney et al. 2015, PMID 25594174
      messina_chemokines:
        file: Chemokine_Messina
        sha256: ac039d5416a48fd33dd4ce27cfe8efb61a5d57a84f3a9ca678e87a7305cf04f2
        meaning: Twelve chemokines that mark lymphoid structures in a tumour
        cohorts: Moffitt Cancer Center's tumours
        citation: Messina et al. 2012, PMID 23097687
      cabrita_lymphoid_structures:
        file: TLS_Cabrita
        sha256: d248030de74f81fdc7bddd9098e1951e957ab21cda1f03efd79c6d9a5a21ed75
        meaning: Nine genes of tertiary lymphoid structures in melanoma
        cohorts: Lund's melanomas (GSE65904); tested on TCGA and on Gide's, Riaz's and Van Allen's cohorts
        identified_by: GSE65904
        citation: Cabrita et al. 2020, PMID 31942071
      thompson_emt:
        file: EMT_Thompson
        sha256: 1107821b34b1e68bd8b437be67e99d967918d956531ed01cd9f96e8e71936458
        meaning: Mesenchymal less epithelial genes (EMT), in lung cancer
        direction: resistance to checkpoint blockade, and shorter survival
        goes_with: [resistance, poor_outcome]
        keywords: immunotherapy checkpoint icb pd1 pdl1 response responder survival nsclc
        cohorts: Genes chosen by function; tested on the authors' lung cancers
        citation: Thompson et al. 2020, PMID 31683225
      carter_cin70:
        file: CIN70_Carter
        sha256: 339e544a2f2e83f7a5312a347c595d43a1053270d40de93632f0faf2860d4aef
        meaning: The 70 genes of chromosomal instability, in many cancers
        direction: more aneuploidy, and shorter survival
        goes_with: [poor_outcome]
        words: cin|aneuploidy?
        keywords: cin aneuploidy survival prognosis
        cohorts: Several public cohorts from before 2006, among them NKI's
        identified_by: vantveer|veer|NKI|GSE2034
        citation: Carter et al. 2006, PMID 16921376

  - shared: &hacksig
      title: hacksig
      source: hacksig
      url: https://raw.githubusercontent.com/Acare/hacksig/59e8c58948f8c8edd1fe798797467653a89855c4/data-raw/hacksig_signatures.csv
      sha256: ea2a5b3127d9c046a41fe6844a9911c019d00edb5d17992415e69157fa04abbe
      licence: MIT
      credit: Carenzo et al. 2022, Bioinformatics 38:2940
      reader: hacksig
      member: "{key}"
      citation: doi:{doi}
      is_citation_checked: true
      keywords: cancer tumour
    entries:
      ayers2017_immexp:
        meaning: The expanded immune signature of 18 genes, for response to pembrolizumab
        <<: &keynote
          direction: response to checkpoint blockade, and longer survival
          goes_with: [response, good_outcome]
          keywords: immunotherapy checkpoint icb pd1 responder survival cancer melanoma
          cohorts: Melanomas of the KEYNOTE-001 trial
          identified_by: KEYNOTE
        doi: 10.1172/JCI91190
      muro2016_ifng:
        <<: *keynote
        meaning: Six interferon gamma genes, for response to pembrolizumab in melanoma, and tested in gastric cancer
        doi: 10.1016/S1470-2045(16)00175-3
      cinsarc:
        meaning: The 67 genes of mitosis and genome complexity (CINSARC), for metastasis and survival in sarcoma
        direction: metastasis
        goes_with: [poor_outcome]
        cohorts: The French Sarcoma Group's (GSE21050)
        identified_by: GSE21050
        doi: 10.1038/nm.2174
      eschrich2009_rsi:
        meaning: The radiosensitivity index, for response to radiotherapy
        direction: resistance to radiation
        goes_with: [resistance]
        cohorts: 48 cell lines of the NCI-60
        identified_by: NCI-?60
        doi: 10.1016/j.ijrobp.2009.06.014
      estimate_immune:
        meaning: ESTIMATE's genes of immune cells in a tumour
        direction: more immune cells, and lower purity
        <<: &estimate {cohorts: Public cohorts and TCGA, identified_by: TCGA, doi: 10.1038/ncomms3612, keywords: cancer purity}
      estimate_stromal:
        <<: *estimate
        meaning: ESTIMATE's genes of stroma in a tumour
        direction: more stroma, and lower purity
      eustace2013_hypoxia:
        meaning: 26 genes of hypoxia, in cancer of the larynx, head and neck
        direction: more hypoxia
        words: hypoxi[ac]
        cohorts: Public head and neck cancers; tested in the ARCON and BCON trials
        doi: 10.1158/1078-0432.CCR-13-0542
      li2021_irgs:
        meaning: Four immune genes, for dedifferentiation and survival in thyroid cancer
        direction: the paper's risk score
        cohorts: Taken to include TCGA-THCA
        identified_by: TCGA
        doi: 10.1210/clinem/dgab132
      shan2021_ferroptosis:
        meaning: A ferroptosis score of 15 genes, across cancers
        direction: the paper's score
        cohorts: Taken to include TCGA
        identified_by: TCGA
        doi: 10.3389/fcell.2021.794475
      zhu2021_ferroptosis:
        meaning: Three ferroptosis genes in squamous cancer (TSCC)
        direction: the paper's score
        cohorts: Taken to include TCGA
        identified_by: TCGA
        doi: 10.1002/2211-5463.13348

  - shared:
      <<: *hacksig
      meaning: The immunophenoscore's genes of {cells}, with its signs
      direction: a higher immunophenoscore
      keywords: immunotherapy checkpoint cancer
      cohorts: Public profiles of immune cells, and TCGA
      identified_by: TCGA
      doi: 10.1016/j.celrep.2016.12.019
    entries:
      ips_cp: {cells: checkpoints}
      ips_ec: {cells: effector cells}
      ips_mhc: {cells: antigen presentation}
      ips_sc: {cells: suppressor cells}

  - shared:
      <<: *hacksig
      meaning: A risk score of {genes} genes, for survival in {cancer}
      cancer: head and neck squamous cancer
      genes: ferroptosis
      direction: shorter survival, or relapse
      goes_with: [poor_outcome]
      keywords: prognosis hnscc head neck cancer
      cohorts: Taken to include TCGA-HNSC
      identified_by: TCGA
    entries:
      bai2019_immune: {genes: immune, cancer: oral cancer, doi: 10.1155/2019/3865279}
      dececco2014_int172:
        genes: "172"
        cohorts: Public microarray series
        identified_by: ""
        doi: 10.1093/annonc/mdu173
      fan2021_ferroptosis: {doi: 10.3389/fgene.2021.732211}
      fang2021_irgs: {genes: immune, doi: 10.18632/aging.202842}
      han2021_ferroptosis: {cancer: laryngeal cancer, doi: 10.1007/s00405-021-06789-3}
      he2021_ferroptosis_a: {doi: 10.1016/j.intimp.2021.107789}
      he2021_ferroptosis_b: {doi: 10.3389/fcell.2021.739011}
      hu2021_derbp: {genes: RNA-binding, doi: 10.3389/fgene.2020.571403}
      huang2022_ferroptosis: {doi: 10.1016/j.intimp.2021.108431}
      li2021_ferroptosis_a: {cancer: oral cancer, doi: 10.1186/s12885-021-08478-0}
      li2021_ferroptosis_b: {doi: 10.21203/rs.3.rs-349666/v2}
      li2021_ferroptosis_c: {doi: 10.3389/fgene.2021.698040}
      li2021_ferroptosis_d: {doi: 10.2147/IJGM.S343233}
      liu2020_immune: {genes: immune, doi: 10.3389/fgene.2020.576566}
      liu2021_mgs: {genes: myeloid, doi: 10.3389/fimmu.2021.659184}
      lohavanichbutr2013_hpvneg:
        genes: "13"
        cancer: HPV-negative oral cancer
        cohorts: GSE41613; tested on GSE42743
        identified_by: GSE41613|GSE30784
        doi: 10.1158/1078-0432.CCR-12-2647
      lu2020_npc:
        <<: &npc {cancer: nasopharyngeal cancer, cohorts: Taken to include GSE102349, identified_by: GSE102349}
        genes: m6A
        doi: 10.3389/fonc.2020.00875
      lu2021_ferroptosis: {doi: 10.3389/fgene.2021.755486}
      qiang2021_irgs: {genes: immune, doi: 10.1016/j.csbj.2021.01.046}
      she2020_irgs: {genes: immune, doi: 10.1186/s12935-020-1104-7}
      si2022_npc: {<<: *npc, genes: four, doi: 10.1177/15330338221080972}
      tang2018_npc:
        genes: "13"
        cancer: nasopharyngeal cancer
        cohorts: Guangzhou's patients (GSE103611)
        identified_by: GSE103611
        doi: 10.1016/S1470-2045(18)30080-9
      wu2020_metabolic: {genes: metabolic, doi: 10.1155/2020/6716908}
      xu2021_ferroptosis: {doi: 10.1155/2021/5759927}
      zou2020_npc: {<<: *npc, genes: immune, doi: 10.1016/j.lfs.2020.118620}

  - shared: &tuberculosis
      name: tb_{key}
      title: TBSignatureProfiler
      source: tb_signed_lists
      url: https://raw.githubusercontent.com/wejlab/TBSignatureProfiler/104d319834e49644879ff3eb449e74db5f481dab/data/TBsignaturesSplit.rda
      sha256: 7a31362049c29beb4ded0b01a03a683c5cb75d676c10f7d8aa3b69e0e34d680a
      licence: MIT
      credit: Johnson et al. 2021, BMC Infectious Diseases 21:106
      citation: "{key}, as listed by Johnson et al. 2021, BMC Infectious Diseases 21:106"
      reader: tuberculosis
      member: "{key}"
      meaning: A blood signature of {topic}
      topic: active tuberculosis, against latent infection or health
      direction: active tuberculosis
      goes_with: [active_tb]
      cohorts: Not recorded; see the paper
    entries:
      Anderson_42: &anderson
        cohorts: Children in South Africa and Malawi (GSE39940)
        identified_by: GSE39939|GSE39940|GSE39941
        citation: Anderson et al. 2014, New England Journal of Medicine 370:1712
      Anderson_OD_51: {<<: *anderson, topic: &other "active tuberculosis, against other diseases"}
      Kaforou_27: &kaforou
        cohorts: Adults in South Africa and Malawi (GSE37250)
        identified_by: GSE37250
        citation: Kaforou et al. 2013, PLoS Medicine 10:e1001538
      Kaforou_OD_44: {<<: *kaforou, topic: *other}
      Kaforou_OD_53: {<<: *kaforou, topic: *other}
      Sweeney_OD_3:
        topic: *other
        cohorts: GSE37250, GSE42834 and GSE19491, whose patients GSE107991 and GSE107992 repeat
        identified_by: GSE37250|GSE42834|GSE19491|GSE19439|GSE19442|GSE19444|GSE107991|GSE107992
        citation: Sweeney et al. 2016, Lancet Respiratory Medicine 4:213
      Natarajan_7: &public
        cohorts: Many public series, taken to include the best known
        identified_by: GSE37250|GSE42834|GSE19491|GSE19439|GSE19442|GSE19444|GSE101705|GSE107991|GSE107992|GSE107994

  - shared: &unsigned
      <<: *tuberculosis
      source: tb_lists
      url: https://raw.githubusercontent.com/wejlab/TBSignatureProfiler/104d319834e49644879ff3eb449e74db5f481dab/data/TBsignatures.rda
      sha256: 27292b183a030bfb47b4cb11622b113fff36489d564b3a7f62b15f314915f861
      direction: ""
      goes_with: []
    entries:
      Berry_393: &berry
        cohorts: GSE19491, whose patients GSE107991 and GSE107992 repeat
        identified_by: GSE19491|GSE19435|GSE19439|GSE19442|GSE19444|GSE107991|GSE107992
      Blankley_380: *public
      Blankley_5: *public
      Jacobsen_3: {cohorts: GSE6112, identified_by: GSE6112}
      Lee_4: {cohorts: GSE62525, identified_by: GSE62525}
      Leong_24: {cohorts: GSE101705, identified_by: GSE101705}
      Maertzdorf_15: &maertzdorf {cohorts: GSE74092, identified_by: GSE74092}
      Maertzdorf_4: *maertzdorf
      Thompson_9: &catalysis {cohorts: The Catalysis study (GSE89403), identified_by: GSE89403}
      Vargas_18: *public
      Vargas_42: *public
      Verhagen_10: {cohorts: GSE41055, identified_by: GSE41055}
      Walter_51: &walter {cohorts: GSE73408, identified_by: GSE73408}
    plain_entries: Chen_5 Duffy_23 Esmail_203 Esmail_82 Estevez_133 Estevez_259 Gjoen_10 Gjoen_7 Jenum_8 Kaul_3 Kwan_186
      Li_3 Roe_3 Sivakumaran_11 Tornheim_71 Zhao_NANO_6
  - shared: {<<: *unsigned, topic: *other}
    entries:
      Berry_OD_86: *berry
      Bloom_OD_144: {cohorts: GSE42834, identified_by: GSE42834}
      Gliddon_2_OD_4: &gliddon {cohorts: GSE37250, identified_by: GSE37250}
      Gliddon_OD_3: *gliddon
      Gliddon_OD_4: *gliddon
      Gong_OD_4: *public
      Maertzdorf_OD_100: {cohorts: GSE34608, identified_by: GSE34608}
      Singhania_OD_20: &singhania
        cohorts: GSE107995, which repeats patients of GSE19491
        identified_by: GSE19491|GSE107991|GSE107992|GSE107993|GSE107994|GSE107995
      Tabone_OD_11: *singhania
      Walter_PNA_119: *walter
      Walter_PNA_47: *walter
    plain_entries: Esmail_OD_893 Francisco_OD_2 Hoang_OD_13 Hoang_OD_20 Hoang_OD_3 Huang_OD_13 LauxdaCosta_OD_3 Qian_OD_17
      Roe_OD_4
  - shared: {<<: *unsigned, topic: the risk of progression to active tuberculosis}
    entries:
      Zak_RISK_16: &adolescents {cohorts: The Adolescent Cohort Study (GSE79362), identified_by: GSE79362}
      Darboe_RISK_11: *adolescents
      PennNich_RISK_6: *adolescents
      Leong_RISK_29: *adolescents
      Suliman_4: &contacts {cohorts: The GC6-74 study (GSE94438), identified_by: GSE94438}
      Suliman_RISK_2: *contacts
      Suliman_RISK_4: *contacts
  - shared: {<<: *unsigned, topic: the response of tuberculosis to treatment}
    entries:
      Bloom_RES_268: &bloom {cohorts: GSE40553, identified_by: GSE40553}
      Bloom_RES_558: *bloom
      Thompson_FAIL_13: *catalysis
      Thompson_RES_5: *catalysis
    plain_entries: Heycken_FAIL_22 Long_RES_10 Tabone_RES_25 Tabone_RES_27 Tornheim_RES_25
  - shared: {<<: *unsigned, topic: tuberculosis in people with HIV}
    entries:
      Dawany_HIV_251: {cohorts: GSE50834, identified_by: GSE50834}
      Gliddon_HIV_3: *gliddon
    plain_entries: Chen_HIV_4 Chendi_HIV_2 Kulkarni_HIV_2 Rajan_HIV_5 Sambarey_HIV_10 Sloot_HIV_2

  - shared:
      name: stargeo_{key}
      title: STARGEO
      folder: https://raw.githubusercontent.com/dhimmel/stargeo/08b126cc1f93660d17893c4a3358d3776e35fd84/data/doslim/DOID_
      url: "{folder}{doid}/balanced_permutation.tsv.gz"
      samples_url: "{folder}{doid}/samples.tsv"
      mentions: mygene_sym
      licence: CC0
      citation: Hadley et al. 2017, Scientific Data 4:170125; Himmelstein et al. 2017, eLife 6:e26726
      reader: stargeo
      meaning: Each gene's statistic for {disease} against controls, from a meta-analysis over tissues
      direction: "{disease}"
      goes_with: [disease]
      keywords: disease case control healthy diagnosis
      cohorts: GEO series from before 2016, whose samples are listed in a second download
    entries:
      lupus:
        doid: "9074"
        disease: systemic lupus erythematosus (SLE)
        words: lupus|sle
        sha256: 200e06f5b042b044edbd90a3e5aa3337c79ca96ee8bd6119adf6ee100ef9612f
        samples_url: ""
        cohorts: 18 GEO series, from GSE4588 to GSE55447
        identified_by: GSE4588|GSE8650|GSE10325|GSE11907|GSE12374|GSE17755|GSE20864|GSE21649|GSE22098|GSE23203|GSE27427|GSE29536|GSE30153|GSE37356|GSE50395|GSE50635|GSE51997|GSE55447
      aids: {doid: "635", disease: AIDS from HIV}
      alcohol: {doid: "0050741", disease: alcohol dependence}
      allergic_rhinitis: {doid: "4481", disease: allergic rhinitis}
      alopecia: {doid: "986", disease: alopecia areata}
      als: {doid: "332", disease: amyotrophic lateral sclerosis}
      alzheimer: {doid: "10652", disease: Alzheimer's disease}
      ankylosing_spondylitis: {doid: "7147", disease: ankylosing spondylitis}
      aortic_aneurysm: {doid: "7693", disease: abdominal aortic aneurysm}
      asthma: {doid: "2841", disease: asthma}
      atherosclerosis: {doid: "1936", disease: atherosclerosis}
      atopic_dermatitis: {doid: "3310", disease: atopic dermatitis (eczema)}
      autism: {doid: "12849", disease: autism}
      azoospermia: {doid: "14227", disease: azoospermia}
      barrett: {doid: "9206", disease: Barrett's oesophagus}
      bipolar: {doid: "3312", disease: bipolar disorder}
      blood_cancer: {doid: "2531", disease: cancers of the blood}
      breast_cancer: {doid: "1612", disease: breast cancer}
      colon_cancer: {doid: "219", disease: colon cancer}
      copd: {doid: "3083", disease: chronic obstructive lung disease}
      coronary_artery_disease: {doid: "3393", disease: coronary artery disease}
      crohn: {doid: "8778", disease: Crohn's disease (IBD)}
      depression: {doid: "1595", disease: depression}
      glaucoma: {doid: "1686", disease: glaucoma}
      hypertension: {doid: "10763", disease: hypertension}
      iga_nephropathy: {doid: "2986", disease: IgA nephropathy}
      kidney_cancer: {doid: "263", disease: kidney cancer}
      lung_cancer: {doid: "1324", disease: lung cancer}
      malaria: {doid: "12365", disease: malaria}
      melanoma: {doid: "1909", disease: melanoma}
      multiple_sclerosis: {doid: "2377", disease: multiple sclerosis}
      obesity: {doid: "9970", disease: obesity}
      ovarian_cancer: {doid: "2394", disease: ovarian cancer}
      pancreatic_cancer: {doid: "1793", disease: pancreatic cancer}
      parkinson: {doid: "14330", disease: Parkinson's disease}
      periodontitis: {doid: "824", disease: periodontitis}
      polycystic_ovary: {doid: "11612", disease: polycystic ovary syndrome (PCOS)}
      prostate_cancer: {doid: "10283", disease: prostate cancer}
      psoriasis: {doid: "8893", disease: psoriasis}
      psoriatic_arthritis: {doid: "9008", disease: psoriatic arthritis}
      pulmonary_fibrosis: {doid: "0050156", disease: idiopathic pulmonary fibrosis (IPF) of the lung}
      rheumatoid_arthritis: {doid: "7148", disease: rheumatoid arthritis}
      schizophrenia: {doid: "5419", disease: schizophrenia}
      scleroderma: {doid: "418", disease: systemic sclerosis}
      smoking: {doid: "0050742", disease: smoking}
      type_1_diabetes: {doid: "9744", disease: type 1 diabetes}
      type_2_diabetes: {doid: "9352", disease: type 2 diabetes}
      ulcerative_colitis: {doid: "8577", disease: ulcerative colitis (IBD)}
      uterine_fibroid: {doid: "13223", disease: uterine fibroids}

# The keys of every entry that is named msigdb_ and then a set's name without its _UP or _DN.
msigdb:
  title: MSigDB's chemical and genetic perturbations
  source: msigdb_cgp
  url: https://data.broadinstitute.org/gsea-msigdb/msigdb/release/2024.1.Hs/c2.cgp.v2024.1.Hs.symbols.gmt
  version: 2024.1.Hs
  mentions: _UP
  licence: CC BY 4.0
  credit: Liberzon et al. 2011, Bioinformatics 27:1739
  citation: The paper on the page of {key}_UP or _DN at gsea-msigdb.org
  reader: msigdb
  name: msigdb_{key}
  member: "{key}"
  meaning: MSigDB's genes of {key}_UP, less those of {key}_DN
  direction: what the set's name describes
  cohorts: Those of the set's paper
