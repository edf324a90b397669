import pytest

from tests.data.exams import MARKS, SCORES, Q, marks

NAMES = ("Ann", "Bo", "Cy")
NUMBERS = ("1", "2", "3")
BODY = SCORES.split("\n", 1)[1]

EXPORTS = {
    "Moodle": (
        "Last name,First name,ID number,Email address,Status,Started,Duration,Grade/8.00,"
        "Q. 1 /1.00,Q. 2 /2.00,Q. 3 /5.00\n"
        "Lee,Ann,,a@x.org,Finished,1 May 2024 9:00 AM,5 mins,6.50,1.00,2.00,3.50\n"
        "Lee,Bo,,b@x.org,Finished,1 May 2024 9:00 AM,6 mins,5.00,0.00,-,5.00\n"
        "Wu,Cy,,c@x.org,Finished,1 May 2024 9:01 AM,7 mins,1.00,1.00,0.00,0.00\n"
        "Overall average,,,,,,,4.17 (3),0.67 (3),1.00 (2),2.83 (3)\n",
        ("Ann Lee", "Bo Lee", "Cy Wu"),
    ),
    "Moodle in German": (
        'Nachname,Vorname,"Bewertung/8,00","Q 1 /1,00","Q 2 /2,00","Q 3 /5,00"\n'
        'Lee,Ann,"6,50","1,00","2,00","3,50"\nLee,Bo,"5,00","0,00",-,"5,00"\n'
        'Wu,Cy,"1,00","1,00","0,00","0,00"\nGesamtdurchschnitt,,"4,17","0,67","0,67","2,83"\n',
        ("Ann Lee", "Bo Lee", "Cy Wu"),
    ),
    "Canvas gradebook": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Q1 (48211),Q2 (48212),Q3 (48213),Current Score\n"
        ",,,,,Manual Posting,,,\n    Points Possible,,,,,1.00,2.00,5.00,(read only)\n"
        '"Lee, Ann",901,A1,ann,S1,1.00,2.00,3.50,81.25\n"Lee, Bo",902,A2,bo,S1,0.00,,5.00,83.33\n'
        '"Wu, Cy",903,A3,cy,S1,1.00,0.00,0.00,12.5\n',
        ("901", "902", "903"),
    ),
    "Canvas quiz": (
        "name,id,section,attempt,811: Q1,1.0,812: Q2,2.0,813: Q3,5.0,n correct,n incorrect,score\n"
        "Ann,901,S1,1,7,1.0,B,2.0,text,3.5,2,1,6.5\nBo,902,S1,1,9,0.0,,,text,5.0,1,2,5\n"
        "Cy,903,S1,1,7,1.0,C,0.0,text,0.0,1,2,1\n",
        ("901", "902", "903"),
    ),
    "Gradescope": (
        "First Name,Last Name,SID,Email,Sections,Total Score,Max Points,Status,Submission ID,Submission Time,"
        "Lateness (H:M:S),View Count,1: Sums (1.0 pts),2: Halves (2.0 pts),3: Proof (5.0 pts)\n"
        "Ann,Lee,007,a@x.org,,6.5,8.0,Graded,5511,2024-05-01 09:00:00 -0700,00:00:00,1,1.0,2.0,3.5\n"
        "Bo,Lee,008,b@x.org,,5.0,8.0,Graded,5512,2024-05-01 09:00:00 -0700,00:00:00,0,0.0,,5.0\n"
        "Cy,Wu,009,c@x.org,,1.0,8.0,Graded,5513,2024-05-01 09:00:00 -0700,00:00:00,2,1.0,0.0,0.0\n",
        ("007", "008", "009"),
    ),
    "Google Forms": (
        "Timestamp,Total score,Name,Name [Score],Name [Feedback],Q1,Q1 [Score],Q1 [Feedback],Q2,Q2 [Score],"
        "Q2 [Feedback],Q3,Q3 [Score],Q3 [Feedback]\n"
        "2024/05/01 9:00,6.50 / 8,Ann,-- / 0,,7,1.00 / 1,,B,2.00 / 2,,1,3.50 / 5,good\n"
        "2024/05/01 9:01,5.00 / 8,Bo,-- / 0,,9,0.00 / 1,,,-- / 2,,2,5.00 / 5,\n"
        "2024/05/01 9:02,1.00 / 8,Cy,-- / 0,,7,1.00 / 1,,C,0.00 / 2,,3,0.00 / 5,\n",
        NAMES,
    ),
    "Blackboard": (
        "Username,Q1 [Total Pts: 1 Score] |71,Q2 [Total Pts: 2 Score] |72,Q3 [Total Pts: 5 Score] |73\n"
        + BODY,
        NAMES,
    ),
    "Moodle gradebook": (
        "Username,Quiz: Q1 (Real),Quiz: Q1 (Percentage),Quiz: Q2 (Real),Assignment: Q3 (Real),"
        "Course total (Real),Last downloaded from this course\nMax possible,1,,2,5,8,\n"
        "Ann,1,100 %,2,3.5,6.5,1714550400\nBo,0,0 %,-,5,5,1714550400\nCy,1,100 %,0,0,1,1714550400\n",
        NAMES,
    ),
    "Brightspace": (
        "Username,Q1 Points Grade <Numeric MaxPoints:1 Weight:10>,Q2 Points Grade <Numeric MaxPoints:2>,"
        "Q3 Points Grade <Numeric MaxPoints:5>\n" + BODY,
        NAMES,
    ),
    "anonymous Microsoft Forms": (
        "ID,Start time,Email,Q1,Points - Q1,Q2,Points - Q2,Q3,Points - Q3\n,,,,/1,,/2,,/5\n"
        "1,9:00,anonymous,a,1,d,2,g,3.5\n2,9:01,anonymous,b,0,e,,h,5\n3,9:02,anonymous,c,1,f,0,i,0\n",
        NUMBERS,
    ),
    "Chinese with merged headings": (
        "期中考试\n学号,姓名,选择题,,解答题,总分,班级排名\n,,Q1,Q2,Q3,,\n,满分,1,2,5,8,\n"
        "1,甲,1,2,3.5,6.5,1\n2,乙,0,,5,5,2\n3,丙,1,0,0,1,3\n,最高分,1,2,5,6.5,\n,标准差,0.5,1,2.1,2.3,\n",
        NUMBERS,
    ),
    "Total marks under the header": ("student,Q1,Q2,Q3\nTotal marks,1,2,5\n" + BODY, NAMES),
    "maxima above the header": ("Out of,1,2,5\n" + SCORES, NAMES),
    "maxima at the foot": (SCORES + "Max marks,1,2,5\n", NAMES),
    "Max under the header": ("student,Q1,Q2,Q3\nMax.,1,2,5\n" + BODY, NAMES),
    "maxima in brackets": ("student,Q1 [1],Q2 (max 2),Q3/5\n" + BODY, NAMES),
}

SPELLINGS = {
    "R write.csv": ('"","id","Q1","Q2","Q3"\n"1","Ann",1,2,3.5\n"2","Bo",0,NA,5\n"3","Cy",1,0,0\n', NAMES),
    "R row names": ('"","Q1","Q2","Q3"\n"Ann",1,2,3.5\n"Bo",0,NA,5\n"Cy",1,0,0\n', NAMES),
    "R write.table": ('"Q1" "Q2" "Q3"\n"Ann" 1 2 3.5\n"Bo" 0 NA 5\n"Cy" 1 0 0\n', NAMES),
    "pandas index": (",Q1,Q2,Q3\n0,1,2.0,3.5\n1,0,,5.0\n2,1,0.0,0.0\n", ("0", "1", "2")),
    "pandas index and names": (",who,Q1,Q2,Q3\n0,Ann,1,2,3.5\n1,Bo,0,,5\n2,Cy,1,0,0\n", NAMES),
    "no identifiers": ("Q1,Q2,Q3\n1,2,3.5\n0,,5\n1,0,0\n", NUMBERS),
    "no header": (BODY, NAMES),
    "no header, a title": ("Term 2 test\n" + BODY, NAMES),
    "Excel's sep line": ("sep=;\n" + SCORES.replace(",", ";").replace(".", ","), NAMES),
    "titles": ("Term 2 test\nTeacher:,Ms Roe\nYear,2024\n\n" + SCORES, NAMES),
    "headings over the header": (",Part A,,Part B\n" + SCORES, NAMES),
    "an empty first column": ("".join(f",{line}\n" for line in SCORES.splitlines()), NAMES),
    "a separator at the end": (SCORES.replace("\n", ",\n"), NAMES),
    "old Mac line ends": (SCORES.replace("\n", "\r"), NAMES),
    "aligned": ("student  Q1 Q2  Q3\nAnn       1  2 3.5\nBo        0  -   5 \nCy        1  0   0\n", NAMES),
    "statistics": (
        SCORES + "\nMean,0.67,1,2.83\nMin,0,0,0\nMax,1,2,5\nSum,2,2,8.5\nSD,0.58,1.41,2.57\n",
        NAMES,
    ),
    "averages of groups": (SCORES.replace("Cy", "Average 7A,0.5,2,4.25\nCy"), NAMES),
    "an answer key": ("student,Q1,Q2,Q3\nAnswer key,1,2,1\n" + BODY, NAMES),
    "an unlabelled sum": (SCORES + ",2,2,8.5\n", NAMES),
    "a remark at the foot": (SCORES + "\nPrinted on 1 May by the office\n", NAMES),
    "the header again": (SCORES.replace("Cy", "student,Q1,Q2,Q3\nCy"), NAMES),
    "typed marks": ("student,Q1,Q2,Q3\nAnn,１,'2,3½\nBo,0,–,+5\nCy,1.0,-0,0.00\n", NAMES),
    "protected identifiers": (SCORES.replace("Ann", '="007"').replace("Bo", "'=1+1"), ("007", "=1+1", "Cy")),
    "name and number": ("Name,Student No,Q1,Q2,Q3\nAnn,1,1,2,3.5\nBo,2,0,,5\nCy,3,1,0,0\n", NUMBERS),
    "an unknown heading": (SCORES.replace("student", "Oppilas"), NAMES),
    "Chinese": ("班级,姓名,Q1,Q2,Q3,总分\n七,Ann,1,2,3.5,6.5\n七,Bo,0,,5,5\n七,Cy,1,0,0,1\n", NAMES),
    "namesakes with logins": (
        "Name,Email,Q1,Q2,Q3\nAnn,a@x,1,2,3.5\nAnn,b@x,0,,5\nCy,c@x,1,0,0\n",
        ("a@x", "b@x", "c@x"),
    ),
    "pupils called Min and Max": (SCORES.replace("Ann", "Max").replace("Cy", "Min"), ("Max", "Bo", "Min")),
    "surnames that are labels": (
        "Last name,First name,Q1,Q2,Q3\nMarks,Ann,1,2,3.5\nKey,Bo,0,,5\nMean,Cy,1,0,0\n",
        ("Ann Marks", "Bo Key", "Cy Mean"),
    ),
    "labels after other columns": (
        "Class,Total,Q1,Q2,Q3,Name\n7B,6.5,1,2,3.5,Ann\n7B,5,0,,5,Bo\n7B,1,1,0,0,Cy\n7B,4,1,1,3,Average\n",
        NAMES,
    ),
    "padded with NUL": (SCORES.replace("Ann", "Ann\0"), NAMES),
    "a grade of Average": (
        "id,Level,Q1,Q2,Q3\n1,High,1,2,3.5\n2,Average,0,,5\n3,Low,1,0,0\n",
        NUMBERS,
    ),
}


@pytest.mark.parametrize("kind", EXPORTS | SPELLINGS)
def test_reads_with_a_q_matrix(read, kind):
    text, examinees = (EXPORTS | SPELLINGS)[kind]
    exam = read(text, Q).exam
    assert (exam.examinees, marks(exam)) == (examinees, MARKS)


@pytest.mark.parametrize("kind", EXPORTS)
def test_exports_need_no_q_matrix_for_their_items_and_maxima(read, kind):
    text, examinees = EXPORTS[kind]
    exam = read(text).exam
    assert (exam.examinees, marks(exam), exam.max_score.tolist()) == (examinees, MARKS, [1, 2, 5])


@pytest.mark.parametrize("kind", SPELLINGS)
def test_reads_without_a_q_matrix(read, kind):
    text, examinees = SPELLINGS[kind]
    exam = read(text, max_score=5).exam
    assert (exam.examinees, marks(exam)) == (examinees, MARKS)


@pytest.mark.parametrize(
    "header",
    [
        "student,1,2,3",
        "Question,1,2,3",
        "姓名,第1题,第2题,第3题",
        ",1,2,3",
        "Oppilas,X1,X2,X3",
        "student,01,02,03",
    ],
)
def test_items_that_are_numbers(read, header):
    exam = read(f"{header}\n{BODY}", Q.replace("Q", "")).exam
    assert (exam.examinees, exam.items, marks(exam)) == (NAMES, NUMBERS, MARKS)


def test_marks_that_count_up_are_not_a_header(read):
    assert marks(read("Ann,1,2,3\nBo,0,0,1\n", Q.replace("Q", "")).exam) == [[1, 2, 3], [0, 0, 1]]


def test_numbers_too_high_for_marks_are_a_header(read):
    assert marks(read("who,3,1,2\nAnn,4,1,2\n", Q.replace("Q", "")).exam) == [[1, 2, 4]]


def test_parts_under_merged_headings_take_their_names(read):
    text = "Name,Q1,,Q2,\n,a,b,a,b\nx,1,0,1,1\ny,0,0,0,1\n"
    assert read(text).exam.items == ("Q1 a", "Q1 b", "Q2 a", "Q2 b")
    assert marks(read(text, "item,A\nQ2a,1\nQ1b,1\n").exam) == [[1, 0], [0, 0]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1,2,3,4\n1,2,3,0\n0,0,5,1\n", "row 1 counts up"),
        (",Ann,Bo\nQ1,1,0\nQ2,1,1\nQ3,0,1\n", "row for each item"),
    ],
)
def test_without_a_q_matrix_a_doubtful_layout_is_refused(refused, text, words):
    assert words in refused(text, max_score=5)


def test_identifiers_that_differ_only_in_case_are_named(read):
    assert "tells 'ann' from" in " ".join(read(SCORES.replace("Cy", "ann"), Q).notes)


def test_parts_of_an_item_are_not_maxima(read):
    exam = read("id,Q2 (1),Q2 (2),3/4 - 3/8\na,1,0,1\nb,0,1,1\n").exam
    assert (exam.items, exam.max_score.tolist()) == (("Q2 (1)", "Q2 (2)", "3/4 - 3/8"), [1, 1, 1])


def test_an_empty_row_of_a_bare_matrix_keeps_its_number(read):
    assert marks(read("1,0\n,\n0,1\n").exam) == [[1, 0], [None, None], [0, 1]]


def test_an_unlabelled_total_column_and_mean_row_are_left_out(read):
    rows = ["a,1,1,1,3", "b,1,0,0,1", "c,0,1,1,2", "d,1,1,0,2", "e,0,0,0,0", "Keskiarvo,0.6,0.6,0.4,1.6"]
    reading = read("id,A,B,C,Yhteensä\n" + "\n".join(rows))
    assert (reading.exam.n_examinees, reading.exam.items) == (5, ("A", "B", "C"))
    assert "Keskiarvo" in " ".join(reading.notes)
    assert "Yhteensä" in " ".join(reading.notes)


def test_the_highest_marks_are_not_taken_for_maxima(refused):
    assert "never guessed" in refused(SCORES + "Maximum,1,2,5\n")
    assert "never guessed" in refused(SCORES + "Mean score,0.7,1,2.8\nMax score,1,2,5\n")


def test_rows_may_drop_their_empty_ends(read):
    exam = read("id,Q1,Q2,Q3\na,1,2\nb,0,2,5\nc,1\nd\n", Q).exam
    assert marks(exam) == [[1, 2, None], [0, 2, 5], [1, None, None], [None] * 3]


@pytest.mark.parametrize(
    ("id_column", "examinees"),
    [("Desk", ("d1", "d2")), (1, ("x", "y")), (["tag", 2], ("x d1", "y d2")), ("none", ("1", "2"))],
)
def test_an_ambiguous_identifier_is_settled_by_id_column(read, refused, id_column, examinees):
    text = "Tag,Desk,Q1,Q2,Q3\nx,d1,1,2,3\ny,d2,0,0,4\n"
    assert "data.id_column" in refused(text, Q)
    assert read(text, Q, id_column=id_column).exam.examinees == examinees
    assert "'Tag', 'Desk'" in refused(text, Q, id_column="Seat")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SCORES + "Max,1,2,5\n", ["row 5", "Points possible"]),
        ('"id,Q1,Q2,Q3"\n"a,1,2,3"\n', ["single cell"]),
        (SCORES.replace("3.5", "3,5"), ["row 2", "more cells"]),
        ("id,Q1,Q2,Q3\na,1,2\nb,0,2,\nc,1,2,3\n", ["row 2", "too few cells"]),
        ("id,Q1,Q2,Q3\na,1,2,3\nb,0,2", ["row 3", "too few cells"]),
        ("id Q1 Q2 Q3\na 1 2 3\nb 0 5\nc 1 4\n", ["too few cells"]),
        (SCORES.replace("Bo", '"Bo'), ["quotation mark"]),
        (SCORES.replace("Bo", ""), ["row 3", "no identifier"]),
        ("id,Q1,Q2,Q3,q3\na,1,2,3,4\n", ["several columns", "Q3"]),
        ("id,Q1,Q2,Q3 (4 pts)\na,1,2,3\n", ["Q3", "5 in", "4 in its header"]),
        (SCORES + "Points possible,1,2,6\n", ["Q3", "6 in row 5"]),
        ("1,2\n0,0\n1,0\n1,2\n", ["4 x 2", "3 x 2"]),
        (
            "1,0,1,1\n2,0,2,0\n3,4,5,0\n".replace("\n2", "\n0").replace("\n3", "\n0"),
            ["3 x 4", "3 x 2", "turn"],
        ),
        ("1,2,3\n0,0,4\n1,0,5\n", ["3 x 3", "3 x 2", "either way round"]),
        ("item,Ann,Bo\nQ1,1,0\nQ2,2,0\nQ3,3,5\n", ["row for each item"]),
        ("id,Q1,Q2,Q3\na,,,\nb,-,-,-\n", ["no answers"]),
        ("id,Q1,Q2,Q3\na,A,C,B\nb,B,C,D\n", ["6 faulty scores"]),
        ("Student ID,Candidate number,Q1,Q2,Q3\n1,7,1,2,3\n", ["data.id_column"]),
    ],
)
def test_what_can_be_read_two_ways_is_refused(refused, text, words):
    message = refused(text, Q)
    assert [word for word in words if word not in message] == [], message
