<?php

$labels = [
    'high' => 'This message is probably phishing.',
    'medium' => 'This message may be phishing.',
    'unscored' => 'This message could not be checked for phishing.',
    'help' => 'Learn more at $host',
];
