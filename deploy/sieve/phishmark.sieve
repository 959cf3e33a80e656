# Tags mail by phishmark's level, and flags what is probably phishing. It moves
# nothing. Run it before the users' own scripts: in Dovecot, as sieve_before.
require ["imap4flags", "fileinto"];

if header :is "X-Phish-Level" "high" {
    # Thunderbird shows $label1 in red, and $label2 in orange.
    addflag ["\\Flagged", "phish-high", "$label1"];

    # To move this mail too, take the # off the next two lines.
    # fileinto "Junk";
    # stop;
} elsif header :is "X-Phish-Level" "medium" {
    addflag ["phish-medium", "$label2"];
} elsif header :is "X-Phish-Level" "unscored" {
    addflag "phish-unscored";
}
