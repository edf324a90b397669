import pytest

from tests.data.exams import MARKS, SCORES, Q, items, marks

WITH_MAXIMA = SCORES + "Points possible,1,2,5\n"
NAMED = [{"Add"}, {"Divide"}, {"Add", "Divide"}]
NUMBERED = [{"Skill 1"}, {"Skill 2"}, {"Skill 1", "Skill 2"}]


@pytest.mark.parametrize(
    ("text", "skills"),
    [
        (Q, NAMED),
        ("Skills map\n\n" + Q + "Total,8,2,2\n", NAMED),
        (",,Skills,\n" + Q, NAMED),
        (Q + "Q1,1,1,0\n", NAMED),
        ("Question;Add;Divide\nq 3;✓;X\nq1;yes;no\nq2;;x\n", NAMED),
        ('"","Add","Divide"\n"Q1",TRUE,FALSE\n"Q2",FALSE,TRUE\n"Q3",TRUE,TRUE\n', NAMED),
        ('"Add" "Divide"\n"Q1" 1 0\n"Q2" 0 1\n"Q3" 1 1\n', NAMED),
        ('"","Add","Divide"\n"1",1,0\n"2",0,1\n"3",1,1\n', NAMED),
        (",item,Add,Divide\n0,Q1,1.0,0.0\n1,Q2,0.0,1.0\n2,Q3,1.0,1.0\n", NAMED),
        ("Add,Divide\n1,0\n0,1\n1,1\n", NAMED),
        ("No.,Add,Divide\n1,1,0\n2,0,1\n3,1,1\n", NAMED),
        ("Tehtävä,Wording,Add,Divide\nQ1,One plus one,1,\nQ2,Half of two,,1\nQ3,Both,1,1\n", NAMED),
        ("item,topic,Add,Divide\nQ1,Number,1,0\nQ2,Number,0,1\nQ3,Number,1,1\n", NAMED),
        ('item,skills\nQ1,Add\nQ2,Divide\nQ3,"add, Divide"\n', NAMED),
        ("item\tskills\nQ1\t['Add']\nQ2\t['Divide']\nQ3\t['Add', 'Divide']\n", NAMED),
        ("item,skill\nQ1,Add\nQ2,Divide\nQ3,Add\nQ3,Divide\n", NAMED),
        ("item,Skill 1,Skill 2\nQ1,Add,\nQ2,Divide,\nQ3,Add,Divide\n", NAMED),
        ("item,Topic,Skills,Notes\nQ1,A,Add,\nQ2,A,Divide,hard\nQ3,A,Add|Divide,\n", NAMED),
        ("item,Taidot\nQ1,Add\nQ2,Divide\nQ3,Add; Divide\n", NAMED),
        ("item,skills\nQ1,1\nQ2,2\nQ3,1 2\n", [{"1"}, {"2"}, {"1", "2"}]),
        (
            'item,skills\nQ1,"Ratio, rates"\nQ2,B\nQ3,"Ratio, rates; B"\n',
            [{"Ratio, rates"}, {"B"}, {"Ratio, rates", "B"}],
        ),
        ("item,Points,Lines\nQ1,1,0\nQ2,0,1\nQ3,1,1\n", [{"Points"}, {"Lines"}, {"Points", "Lines"}]),
        ("Item,Max,Skills,\n,,Add,Divide\nQ1,1,x,\nQ2,2,,x\nQ3,5,x,x\n", NAMED),
        ("item,Marks (max),Add,Divide\n,,sums,halves\nQ1,1,x,\nQ2,2,,x\nQ3,5,x,x\n", NAMED),
        ("item,Add,Divide\nQ1,✓,✗\nQ2,✗,✓\nQ3,✓,✓\n", NAMED),
        ("item,Add,Divide\nQ1,√,x\nQ2,x,√\nQ3,√,√\n", NAMED),
        ("item,weight,Add,Divide\nQ1,1,1,0\nQ2,1,0,1\nQ3,1,1,1\n", NAMED),
        ("item,skills,calculator\nQ1,Add,yes\nQ2,Divide,yes\nQ3,Add;Divide,yes\n", NAMED),
        ("item,topic,level\nQ1,Add,1\nQ2,Divide,1\nQ3,Add;Divide,3\n", NAMED),
        ("item,skill,Add,Divide\nQ1,Add,1,0\nQ2,Divide,0,1\nQ3,Add,1,1\n", NAMED),
        ("item,Primary skill,Secondary skill\nQ1,Add,N/A\nQ2,Divide,\nQ3,Add,Divide\n", NAMED),
        ("item,skills\nQ1,Add\nQ2,Divide\nQ3,Add / Divide\n", NAMED),
        ("item,type,skills\nQ1,Short answer,Add\nQ2,,Divide\nQ3,Numeric,Add and Divide\n", NAMED),
        ("item,type,skills,Add,Divide\nQ1,,,1,0\nQ2,,,0,1\nQ3,,,1,1\n", NAMED),
        ("item,Weight,Length\nQ1,1,0\nQ2,0,1\nQ3,1,1\n", [{"Weight"}, {"Length"}, {"Weight", "Length"}]),
        ("item,Add\nQ1,1\nQ2,1\nQ3,1\n", [{"Add"}] * 3),
        ("item,Skill 1,Skill 2\nQ1,1,0\nQ2,0,1\nQ3,1,1\n", NUMBERED),
        ("1 0\n0 1\n1 1\n", NUMBERED),
        ("1.000000000000000000e+00 0.0e+00\n0 1\n1 1\n", NUMBERED),
        ("Q1,1,0\nQ2,0,1\nQ3,1,1\n", NUMBERED),
        (",0,1\n0,1,0\n1,0,1\n2,1,1\n", NUMBERED),
    ],
)
def test_spellings(read, text, skills):
    exam = read(WITH_MAXIMA, text).exam
    found = {name.upper().replace(" ", ""): item for name, item in items(exam).items()}
    assert [found[name] for name in ("Q1", "Q2", "Q3")] == list(
        zip([False, False, True], [1, 2, 5], skills, strict=True)
    )


def test_a_given_type_stands_and_a_blank_one_is_worked_out(read):
    exam = read(WITH_MAXIMA, "item,type,A\nQ1,MC,1\nQ2,Subjective,1\nQ3,,1\n").exam
    assert exam.subjective.tolist() == [False, True, True]


def test_maxima_alone_serve_models_without_skills(read):
    exam = read(SCORES, "item,type,max_score,skills\nQ1,,1,\nQ2,,2,\nQ3,,5,\n").exam
    assert (exam.skills, marks(exam)) == ((), MARKS)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (Q.replace("Q2,2,0,1", "Q2,2,0,2"), ["row 3", "Q2", "Divide", "neither 0 nor 1"]),
        (Q.replace("Q2,2,0,1", "Q2,2,?,1"), ["Q2", "Add"]),
        (Q.replace("Q2,2,", "Q2,two,"), ["Q2", "two"]),
        (Q.replace("Q2,2,", "Q2,0,"), ["Q2", "above 0"]),
        (Q.replace("Q2,", ","), ["row 3", "no item"]),
        (Q + "Q1,1,0,1\n", ["Q1", "differs"]),
        (Q.replace("Divide", "add"), ["several columns"]),
        (Q.replace("Divide", ""), ["no skill name"]),
        ("item,type,A\nQ1,riddle,1\nQ2,,1\nQ3,,1\n", ["riddle", "objective"]),
        ("item,type,A\nQ1,,1\nQ2,,1\nQ3,objective,1\n", ["Ann", "Q3", "3.5", "subjective"]),
        ("item,skills\nQ1,A\nQ2,\nQ3,B\n", ["Q2", "no skill"]),
        ("item,skills\nQ1,A\nQ2,n/a\nQ3,B\n", ["Q2", "no skill"]),
        ("item,skills,X,Y\nQ1,A,1,0\nQ2,B,0,1\nQ3,B,1,1\n", ["'skills' or in columns 'X' and 'Y'"]),
        ("item,max_score,A\n", ["no items"]),
        ("Q1,Add\nQ2,Divide\nQ3,Add\n", ["header"]),
        ("1,0\n0,1\n", ["x 3", "2 x 2"]),
        ("1,0,1\n0,1\n1,1,0\n", ["too few cells"]),
        ("skill,Q1,Q2,Q3\nAdd,1,0,1\nDivide,0,1,1\n", ["Turn it"]),
    ],
)
def test_refusals(refused, text, words):
    message = refused(WITH_MAXIMA, text)
    assert [word for word in words if word not in message] == [], message


def test_numbered_rows_are_not_matched_to_shuffled_columns(refused):
    assert "no column" in refused("id,Q3,Q1,Q2\na,1,0,1\n", "item,A\n1,1\n2,1\n3,1\n")
