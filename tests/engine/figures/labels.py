"""Reading a tick's label as a person does."""

AS_TYPED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-", ",")


def value_of(label):
    if label.startswith("10") and label[2:3] in set("⁻⁰¹²³⁴⁵⁶⁷⁸⁹"):
        label = "1×" + label
    return float(label.replace("×10", "e").translate(AS_TYPED))
