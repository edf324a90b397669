# The published data sets. Only their addresses are kept here; each address is pinned to a commit.
# `scores` (by default the whole folder) and `q_matrix` are read as --scores and --q-matrix would be.

frcsub:
  title: Fraction subtraction test
  examinees: 536
  items: 20
  skills: 8
  terms: None are stated. Cite the source.
  citation: >-
    Tatsuoka's fraction subtraction test (1984), as packed by Runze Wu, Qi Liu, Yuping Liu, Enhong Chen, Yu
    Su, Zhigang Chen and Guoping Hu. Cognitive Modelling for Predicting Examinee Performance. IJCAI 2015.
  scores: data.txt
  files:
    data.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/FrcSub/data.txt
      sha256: dfee50b6a6573ea06f269297618dfff16e84de5e85ab5a15b29929e243915250
    q.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/FrcSub/q.txt
      sha256: 7d1622ba145b13aa7cf190ae5ad835268eaa0cbf5546a9a23b6625a8b7a764d4
    qnames.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/FrcSub/qnames.txt
      sha256: aaf86f6732be791a585948a65ca29aee9f5aea0328df64c8fbf7baa4a1ec9891
    problemdesc.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/FrcSub/problemdesc.txt
      sha256: dfafdd6088e82f3451997db55e2cc57808197b2319a70c3656df02c210656d30

math1:
  title: High-school mathematics exam
  examinees: 4209
  items: 20
  skills: 11
  terms: >-
    For research only, not for commercial use. Make no attempt to de-anonymise the data. Cite the source in
    any publication. TermsOfUse.txt has the full text.
  citation: >-
    Runze Wu, Qi Liu, Yuping Liu, Enhong Chen, Yu Su, Zhigang Chen and Guoping Hu. Cognitive Modelling for
    Predicting Examinee Performance. IJCAI 2015.
  scores: rawdata.txt
  files:
    data.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/Math1/data.txt
      sha256: c16478cbabb6d9f67c4d234b3d496befa3130e8cf7bf7e91f2403099e1ff84c8
    q.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/Math1/q.txt
      sha256: 783fa35ef1a4506083a429b5840d49b57eff2ecc8b5cd782065397e2cb92725d
    qnames.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/Math1/qnames.txt
      sha256: 1c7ae2a5990f37c848295bb3a108ba15afeae380c64486eb3396c9efbc64daeb
    problemdesc.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/Math1/problemdesc.txt
      sha256: 46ae23c78c0b35269bb5f5ab923279f814413b2234c0129127080bde2749af6b
    rawdata.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/Math1/rawdata.txt
      sha256: de973a9e860d9a7ec9eac9e68cd2747dac772a3b53f8559cb64137d7faa9ebf0
    TermsOfUse.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/TermsOfUse.txt
      sha256: 106666859a1852831b8a1d2c8ccab5b402640d830e4cfa7ff6fe5882d8c1ca99

math2:
  title: High-school mathematics exam
  examinees: 3911
  items: 20
  skills: 16
  terms: >-
    For research only, not for commercial use. Make no attempt to de-anonymise the data. Cite the source in
    any publication. TermsOfUse.txt has the full text.
  citation: >-
    Runze Wu, Qi Liu, Yuping Liu, Enhong Chen, Yu Su, Zhigang Chen and Guoping Hu. Cognitive Modelling for
    Predicting Examinee Performance. IJCAI 2015.
  scores: rawdata.txt
  files:
    data.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/Math2/data.txt
      sha256: 5b5f8657d64f84e3e5ba12bd93640eac2a508b47d11a923383ba480c15f7661e
    q.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/Math2/q.txt
      sha256: 44784864ddd6c132a488613275e7ab3a6b8f81fdae3507a0ddee5d0d7e47b195
    qnames.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/Math2/qnames.txt
      sha256: 234f47ad3176bd54034a97c92c8f3f2e7fe963b9db1546063790632bede116ad
    problemdesc.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/Math2/problemdesc.txt
      sha256: dbb16337ac0a327d6157d8813903f2cc3b836162bbf85d162acee39fc1162b30
    rawdata.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/Math2/rawdata.txt
      sha256: 4628d8499f4a71d9f6484cf755f681819fdec9c8d1e001a5dbdcab791c567292
    TermsOfUse.txt:
      url: https://raw.githubusercontent.com/inzhengda/DINA/516167b43eb695631ee98620798bb7c7225089a5/math2015/TermsOfUse.txt
      sha256: 106666859a1852831b8a1d2c8ccab5b402640d830e4cfa7ff6fe5882d8c1ca99

junyi:
  title: Junyi Academy exercises
  examinees: 1091
  items: 9
  skills: 9
  terms: None are stated. Cite the source.
  citation: >-
    Junyi Academy. The subset is from Shenbao Yu, Yinghui Pan, Yifeng Zeng, Prashant Doshi, Guoquan Liu,
    Kim-Leng Poh and Mingwei Lin. An Autoencoder-Like Nonnegative Matrix Co-Factorization for Improved
    Student Cognitive Modeling. NeurIPS 2024.
  scores: data.txt
  files:
    data.txt:
      url: https://raw.githubusercontent.com/ShenbaoYu/AE-NMCF/e08571a976fa2a3f5955bcd5f3b5cd55857c9906/Data/Junyi-s/data.txt
      sha256: f2299d95d46363e286cbc103e8d7bdb8ae8ee017760c0abc8501a7fe173a7776
    q.txt:
      url: https://raw.githubusercontent.com/ShenbaoYu/AE-NMCF/e08571a976fa2a3f5955bcd5f3b5cd55857c9906/Data/Junyi-s/q.txt
      sha256: 3887d7e6194179fbd0c8e8cdd9c071f37553e3a85d982a65abb544176cc192a9

slp_bio:
  title: SLP biology
  examinees: 100
  items: 129
  skills: 7
  terms: None are stated. Cite the source.
  citation: >-
    The SLP data set. The subset is from Shenbao Yu, Yinghui Pan, Yifeng Zeng, Prashant Doshi, Guoquan Liu,
    Kim-Leng Poh and Mingwei Lin. An Autoencoder-Like Nonnegative Matrix Co-Factorization for Improved
    Student Cognitive Modeling. NeurIPS 2024.
  scores: data.txt
  files:
    data.txt:
      url: https://raw.githubusercontent.com/ShenbaoYu/AE-NMCF/e08571a976fa2a3f5955bcd5f3b5cd55857c9906/Data/unit-bio-small/data.txt
      sha256: 515ff1487e7eb4b7dd8a67f11f5cb33b6fa0d0080217b75aa49be8e59e3f3a9b
    q.txt:
      url: https://raw.githubusercontent.com/ShenbaoYu/AE-NMCF/e08571a976fa2a3f5955bcd5f3b5cd55857c9906/Data/unit-bio-small/q.txt
      sha256: 3954b7ca163617abcb606f4204c83a57122cedbb7c796c0f5ba4f8d163a77ff3

slp_his:
  title: SLP history
  examinees: 1057
  items: 326
  skills: 14
  terms: None are stated. Cite the source.
  citation: >-
    The SLP data set. The subset is from Shenbao Yu, Yinghui Pan, Yifeng Zeng, Prashant Doshi, Guoquan Liu,
    Kim-Leng Poh and Mingwei Lin. An Autoencoder-Like Nonnegative Matrix Co-Factorization for Improved
    Student Cognitive Modeling. NeurIPS 2024.
  scores: data.txt
  files:
    data.txt:
      url: https://raw.githubusercontent.com/ShenbaoYu/AE-NMCF/e08571a976fa2a3f5955bcd5f3b5cd55857c9906/Data/unit-his-small/data.txt
      sha256: cadfe08b87f393cc1f469ca64af676805e598bb4033ae71a896f628d45671ba8
    q.txt:
      url: https://raw.githubusercontent.com/ShenbaoYu/AE-NMCF/e08571a976fa2a3f5955bcd5f3b5cd55857c9906/Data/unit-his-small/q.txt
      sha256: c2446f44d8a35f767dd79ce589fd373e66b04a283d67305a28c7f4125a50b987

slp_eng:
  title: SLP English
  examinees: 360
  items: 362
  skills: 19
  terms: None are stated. Cite the source.
  citation: >-
    The SLP data set. The subset is from Shenbao Yu, Yinghui Pan, Yifeng Zeng, Prashant Doshi, Guoquan Liu,
    Kim-Leng Poh and Mingwei Lin. An Autoencoder-Like Nonnegative Matrix Co-Factorization for Improved
    Student Cognitive Modeling. NeurIPS 2024.
  scores: data.txt
  files:
    data.txt:
      url: https://raw.githubusercontent.com/ShenbaoYu/AE-NMCF/e08571a976fa2a3f5955bcd5f3b5cd55857c9906/Data/unit-eng/data.txt
      sha256: 6d90de61e6a90d5fa8d175172e98fcfcecdc14045061b4526aa8faeb0e9f0801
    q.txt:
      url: https://raw.githubusercontent.com/ShenbaoYu/AE-NMCF/e08571a976fa2a3f5955bcd5f3b5cd55857c9906/Data/unit-eng/q.txt
      sha256: 4223dbfef9dbfb1a0b6c1a5a0ae9e040a6e5737a6e34906dcafa2cc0ad8bb521

ecpe:
  title: English grammar test (ECPE)
  examinees: 2922
  items: 28
  skills: 3
  terms: None are stated. Cite the source.
  citation: >-
    Examination for the Certificate of Proficiency in English, University of Michigan; Templin and Hoffman
    (2013).
  scores: ecpe-data.csv
  q_matrix: ecpe-qmatrix.csv
  skill_names: [Morphosyntactic, Cohesive, Lexical]
  files:
    ecpe-data.csv:
      url: https://raw.githubusercontent.com/r-dcm/dcmdata/b32dd6eba5e5343d20a654bab912581ceccbf6c4/data-raw/data-files/ecpe-data.csv
      sha256: 44dd0d78b77d7e22a28a1585557ffd98d6d23fd1462a584ba56f1515027a3da1
    ecpe-qmatrix.csv:
      url: https://raw.githubusercontent.com/r-dcm/dcmdata/b32dd6eba5e5343d20a654bab912581ceccbf6c4/data-raw/data-files/ecpe-qmatrix.csv
      sha256: 61e25bfb5dcbd279ea4701767107d2d164bf7383aebd0e59c240165792fc53e5

assist09:
  title: ASSISTments 2009-10
  examinees: 2493
  items: 17671
  skills: 123
  terms: None are stated. Cite the source.
  citation: ASSISTments 2009-10, as prepared by EduData.
  files:
    train.csv:
      url: https://raw.githubusercontent.com/CSLiJT/Generative-CD/bd1a087868ebeb836b7d50a86800a9a798be6563/data/a0910/edudata/train.csv
      sha256: 500c02d98bf545a7b25281af927672255387f0ae73da731bfdfc1b1d3e5adca1
    valid.csv:
      url: https://raw.githubusercontent.com/CSLiJT/Generative-CD/bd1a087868ebeb836b7d50a86800a9a798be6563/data/a0910/edudata/valid.csv
      sha256: 2eac01d51b6a047d118b6c0c87d6136f4b189ada419aae1a3d5f422b46b652a0
    test.csv:
      url: https://raw.githubusercontent.com/CSLiJT/Generative-CD/bd1a087868ebeb836b7d50a86800a9a798be6563/data/a0910/edudata/test.csv
      sha256: 6ed76a81e193786debc40a9cf74faaa7cb99c8ad897cc9940f881a672d982642
    item.csv:
      url: https://raw.githubusercontent.com/CSLiJT/Generative-CD/bd1a087868ebeb836b7d50a86800a9a798be6563/data/a0910/edudata/item.csv
      sha256: 31bd61b22b66a8284760bdf58778bb05e0ddc2f70165d4116f556b61d93626be
