"""What headers and row labels mean, in the languages that gradebooks are often kept in."""

import re
import unicodedata


def fold(text: str) -> str:
    """Letters and digits only, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _words(*lines: str) -> frozenset[str]:
    return frozenset(fold(word) for line in lines for word in line.split())


_PEOPLE = "student examinee user candidate pupil learner person participant respondent subject stu"

# Identifier columns, best first. Two filled columns of the same rank are ambiguous.
ID_RANKS = (
    _words("examinee"),
    _words(
        *(person + suffix for person in _PEOPLE.split() for suffix in ("id", "number", "no", "code")),
        "sid uid id_number identifier roll_number roll_no admission_number org_defined_id matrikelnummer",
        "id-nummer numéro_d'identification número_de_id matrícula matricule studentnummer 学号 考号 准考证号",
    ),
    _words("id"),
    _words("sis_user_id sis_id"),
)
NAME_WORDS = _words(
    _PEOPLE,
    "name names students student_name pupil_name full_name candidate_name schüler schülerin nom élève",
    "étudiant nom_complet nombre alumno estudiante nome aluno studente naam leerling elev namn navn",
    "姓名 学生 学生姓名 氏名 이름 фио ученик студент",
)
FIRST_NAME_WORDS = _words("first_name first given_name forename vorname prénom nombre nome voornaam 名 имя")
LAST_NAME_WORDS = _words(
    "last_name last surname family_name nachname name nom nom_de_famille apellido apellidos cognome",
    "sobrenome achternaam 姓 фамилия",
)
LOGIN_RANKS = (
    _words("username login sis_login_id anmeldename"),
    _words("email email_address e-mail-adresse adresse_de_courriel courriel correo dirección_de_correo 邮箱"),
)
EXAMINEE_WORDS = NAME_WORDS.union(*ID_RANKS, *LOGIN_RANKS, FIRST_NAME_WORDS, LAST_NAME_WORDS)
# What R, pandas and people put above row numbers.
COUNTER_WORDS = _words("# no nr n° row index x unnamed:_0 rowname rownames s/n 序号")

# Columns of a long table or a Q-matrix, best first.
ITEM_RANKS = (
    _words("item item_id question_id problem_id exercise_id exer_id"),
    _words(
        "items question questions problem exercise task item_name item_no item_number question_no",
        "question_number question_name aufgabe frage exercice pregunta questão domanda vraag 题号 题目 试题",
    ),
)
ITEM_WORDS = frozenset().union(*ITEM_RANKS)
SCORE_RANKS = (
    _words(
        "score resp earned awarded points_earned earned_points points_awarded marks_awarded mark_awarded",
        "marks_obtained points_scored item_score question_score erreichte_punkte",
    ),
    _words("scores points mark marks punkte note puntos nota punteggio 得分 分数 成绩"),
    _words("correct is_correct grade result"),
    _words("value response"),
)
ORDER_RANKS = (
    _words("attempt attempt_number"),
    _words("timestamp date order_id submitted submission_time started started_on start_time"),
)
TYPE_WORDS = _words("type item_type question_type typ tipo 题型 类型")
OBJECTIVE_WORDS = _words(
    "objective obj o binary dichotomous mc mcq multiple_choice true/false tf closed selected_response",
    "objektiv objectif objetivo objetiva qcm 客观 客观题 选择题 单选题 填空题 判断题",
)
# Formats that may or may not give partial credit, so the scores decide.
EITHER_TYPE_WORDS = _words(
    "short_answer numeric numerical matching multiple_response multi_select cloze 多选题"
)
SUBJECTIVE_WORDS = _words(
    "subjective sub subj s partial partial_credit polytomous graded open open_ended essay free_response",
    "constructed_response cr subjektiv offen subjectif ouverte subjetivo subjetiva 主观 主观题 解答题",
    "计算题 证明题 简答题 应用题",
)
# These list skills, or only group the items beside a column for each skill.
TOPIC_WORDS = _words(
    "topic topics concept concepts standard standards tags outcome outcomes learning_objective",
    "learning_objectives learning_outcome learning_outcomes",
)
SKILL_LIST_WORDS = TOPIC_WORDS | _words(
    "skill skills skill_list skill_name skill_names skill_id skill_ids skills_tested knowledge_code kc kcs",
    "attribute attributes kompetenz kompetenzen compétence compétences habilidad habilidades 知识点 技能",
    "competency competencies primary_skill secondary_skill main_skill other_skills",
)
ITEM_DETAIL_WORDS = _words(
    "description text question_text title notes note comment comments section page key answer",
    "correct_answer answer_key difficulty weight total sum count",
)
CHECKS = frozenset({"✓", "✔", "✔️", "√", "☑", "✅", "○", "〇"})
CROSSES = frozenset({"x", "×", "✗", "✘", "❌"})
TICKS = CHECKS | CROSSES | {"*", "•", "●", "y", "yes", "ja", "oui", "sí", "是"}
UNTICKED = frozenset({"n", "no", "nein", "non", "否", "☐"})

MAXIMUM_WORDS = _words(
    "max_score max_scores maximum_score max_points maximum_points max_mark max_marks maximum_mark max_pts",
    "maximum_marks points_possible possible_points possible marks_available available_marks full_score",
    "points_available full_marks full_mark out_of marks_out_of points pts marks point_value pkt punkte",
    "max_punkte maximalpunktzahl höchstpunktzahl mögliche_punkte erreichbare_punkte barème points_possibles",
    "note_maximale puntos puntos_posibles puntuación_máxima pontos punti max_punten 满分 分值",
)
# These may also be a statistic of the scores, and Max may be a pupil.
MAX_WORDS = _words("max maximum máximo")

_STATISTICS = _words(
    "average averages avg mean means median total totals stdev std_dev standard_deviation variance facility",
    "percent percentage percent_correct highest lowest minimum count difficulty p-value durchschnitt",
    "gesamtdurchschnitt gruppendurchschnitt mittelwert summe gesamt moyenne moyenne_globale moyenne_générale",
    "promedio promedio_general média_geral totale gemiddelde totaal 平均 平均分 平均值 总平均 合计 总计 总分",
    "得分率 正确率 最高分 最低分 标准差 中位数 среднее итого gesamtpunkte gesamtpunktzahl prozent",
    "pourcentage porcentaje top_mark top_score",
)
_AVERAGE = re.compile(r"\b(average|avg|mean|median|moyenne|promedio|mittelwert)\b|schnitt\b|平均", re.I)
_POINTS = "points?|pts|marks?|scores?|total|punkte|punktzahl"
_AT_MOST = "max|maximum|maximale?|possible|available|attainable|allocation|allocated|mogliche|erreichbare?"
_MAXIMA = re.compile(rf"(?:{_POINTS})*(?:{_AT_MOST})(?:{_POINTS}|{_AT_MOST})*")
_QUALIFIERS = re.compile(
    r"^(overall|class|group|item|question|grand|column)|(scores?|marks?|points|peritem|perquestion)$"
)
_DETAILS = _words(
    "class section sections section_id section_sis_id group form cohort school teacher institution year",
    "department gender sex age booklet version status state attempt attempts date time timestamp started",
    "started_on completed submitted time_taken duration start_time completion_time submission_id",
    "submission_time submission_count view_count lateness_hms n_correct n_incorrect rank level comment",
    "comments notes feedback remarks grade score points mark marks result sum final passed klasse bewertung",
    "note punkte classe groupe clase grupo calificación nota valutazione cijfer 班级 性别 成绩 评分",
    "last_downloaded_from_this_course earned_points end-of-line_indicator",
)
_NOT_ITEMS = _DETAILS | EXAMINEE_WORDS | COUNTER_WORDS | MAXIMUM_WORDS | MAX_WORDS
_COMPUTED = re.compile(
    r"(sub|grand)?total.*|.*(total|总分|排名|名次)|"
    r".*(current|final|unposted|raw|test|exam|sum)(score|points|grade|mark)"
)


def names_a_statistic(label: str) -> bool:
    """Average, Overall average, Total (22): a row or an item that only sums up others."""
    word = fold(re.sub(r"\(.*\)", "", label))
    return word in _STATISTICS or _QUALIFIERS.sub("", word) in _STATISTICS


def mentions_an_average(label: str) -> bool:
    """Average 7B or Moyenne de la classe, but also a pupil called Cy Mean."""
    return bool(_AVERAGE.search(label))


def names_maxima(word: str) -> bool:
    """Whether a folded label is Points possible, Maximum possible score or the like."""
    return word in MAXIMUM_WORDS or (len(word) < 60 and bool(_MAXIMA.fullmatch(word)))


def names_a_detail(header: str) -> bool:
    """Whether a gradebook's column holds something other than an item's scores."""
    word = fold(re.sub(r"\(.*\)|/.*\d", "", header))
    return not word or word in _NOT_ITEMS or names_a_statistic(header) or bool(_COMPUTED.fullmatch(word))


def best_ranked(header: list[str], ranks: tuple[frozenset[str], ...]) -> list[int]:
    """The columns whose header is in the first rank that has any."""
    words = [fold(text) for text in header]
    return next((found for rank in ranks if (found := [c for c, w in enumerate(words) if w in rank])), [])
