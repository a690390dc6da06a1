//! The names under which exports identify people, and tell one occasion from another.

use crate::sheet::plain;

/// Plain names of identifiers, with the surest first.
pub(crate) const PEOPLE: &[&str] = &[
    "id",
    "personid",
    "person",
    "studentid",
    "idstud",
    "idstudent",
    "student",
    "respondentid",
    "respondent",
    "participantid",
    "participant",
    "subjectid",
    "examineeid",
    "examinee",
    "candidateid",
    "candidate",
    "patientid",
    "userid",
    "caseid",
    "recordid",
    "responseid",
    "pid",
    "usubjid",
    "subjid",
    "pupilid",
    "learnerid",
    "childid",
    "workerid",
    "prolificpid",
    "anonstudentid",
    "idnumber",
    "studentnumber",
    "subject",
    "case",
    "name",
    "username",
    "emailaddress",
];

/// Things that people share.
const GROUPS: &[&str] = &[
    "school",
    "class",
    "classroom",
    "teacher",
    "site",
    "clinic",
    "hospital",
    "centre",
    "center",
    "group",
    "cluster",
    "family",
    "household",
    "country",
    "region",
    "section",
    "course",
    "collector",
    "survey",
    "quiz",
    "test",
    "form",
    "booklet",
    "item",
    "question",
    "problem",
    "skill",
    "order",
    "arm",
    "rater",
    "interviewer",
    "district",
    "state",
    "team",
    "assignment",
    "block",
    "stratum",
];

const OCCASIONS: &[&str] = &[
    "wave",
    "rater",
    "time",
    "timepoint",
    "timestamp",
    "occasion",
    "session",
    "trial",
    "event",
    "visit",
    "attempt",
    "instance",
    "date",
    "week",
    "month",
    "year",
];

/// The words of a name in lower case, whether punctuation or capitals part them.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let is_joined =
        |a: &char, b: &char| a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase());
    let words = letters.chunk_by(is_joined).filter(|word| word[0].is_alphabetic());
    words.map(|word| word.iter().flat_map(|letter| letter.to_lowercase()).collect()).collect()
}

pub(crate) fn is_person(name: &str) -> bool {
    PEOPLE.contains(&plain(name).as_str())
}

/// Whether a name such as `trainee_id` may identify people, though it is not a known one.
pub(crate) fn may_be_person(name: &str) -> bool {
    let words = words(name);
    let is_id = |word: Option<&String>| word.is_some_and(|word| ["id", "uid", "uuid"].contains(&word.as_str()));
    let is_shared = |word: &String| GROUPS.contains(&word.as_str()) || OCCASIONS.contains(&word.as_str());
    (is_id(words.first()) || is_id(words.last())) && !words.iter().any(is_shared) && !name.contains(char::is_numeric)
}

pub(crate) fn is_occasion(name: &str) -> bool {
    words(name).iter().any(|word| OCCASIONS.contains(&word.as_str()))
}
