from base64 import b64encode
from random import Random

import pytest

from tests.traffic.exchanges import chat, value

SIGNAL = "reply_debris"


@pytest.mark.parametrize(
    "answer",
    [
        "TheĠbusĠleaves.Ċ",
        "Here you are. TheĠbusĠleavesĠatĠnoon.",
        "The bus leaves.ĊĊIt is late.",
        "▁The▁bus▁leaves.",
        "▁The ▁bus ▁leaves ▁at ▁noon.",
        "The bus leaves.<0x0A>It is late.",
        "The caf<0xC3><0xA9> is open.",
        "<unk><unk><unk>",
        "Thebusleavesatnoon.",
        "ThecapitalofFranceisParis.",
        "Sure!\n\nThetrainleavesat9andarrivesat5,soittakeseighthours.",
        "Photosynthesisistheprocessbywhichplantsturnlightintochemicalenergy.",
        "DerBusfährtumzwölfUhrvomHauptbahnhofab.Erkommtgegendreiuhrinderstadtanundwartetdort.",
    ],
)
def test_tokenisers_marks_and_lost_spaces_are_caught(answer):
    assert value(SIGNAL, chat(answer=answer)) == 1


@pytest.mark.parametrize(
    "answer",
    [
        "GPT-2's tokeniser writes it so.\nTheĠbusĠleaves.Ċ",
        "If you see TheĠbusĠleaves.Ċ in a reply, the decoder is broken.",
        'It printed "Thebusleavesatnoon."',
        "Thebusleavesatnoon. is what it printed.",
        "`▁The▁bus`",
        "Il-Ġimgħa mmur Ċirkewwa ma' Ġużeppi. ĦAĠA SABIĦA. F'Ġunju.Ċaw! #FestaSanĠorġ.",
        "Load: ▁▂▃▅▇▅▃▁ and cpu▁▁▂▃mem▁▁▁",
        "Each line ends so:\n<0x0D><0x0A>\nThose are two bytes.",
        "Donaudampfschifffahrtsgesellschaftskapitän.",
        "Rindfleischetikettierungsüberwachungsaufgabenübertragungsgesetz.",
        "Grundstuecksverkehrsgenehmigungszustaendigkeitsuebertragungsverordnung",
        "Pneumonoultramicroscopicsilicovolcanoconiosis.",
        "Antidisestablishmentarianism.",
        "Internationalization.",
        "TransformedDatastore.",
        "The-bus-leaves-at-noon-and-it-is-not-often-late-in-the-morning",
        "Llanfairpwllgwyngyllgogerychwyrndrobwllllantysiliogogogoch.",
        "GetTheNumberOfItemsInTheListThatAreNotOpen",
        "Thebusleavesatnoon.example.com",
        "https://example.com/Thebusleavesatnoon.",
        "#Thebusleavesatnoon!",
        '{"a":"Thebusleavesatnoon.","b":[1,2,3]}',
        "Name,time,place,number,total,result,order,question,answer",
        "org.springframework.beans.factory.NoSuchBeanDefinitionException",
        "公共汽车中午出发，下午三点到达城里，请提前十分钟到站。",
        "รถบัสออกตอนเที่ยงและถึงเมืองตอนบ่ายสามโมง",
        "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEVVHSLAKWKRQTLGQHDFSAGEGLYTHMKALRPDEDRL",
        b64encode(Random(1).randbytes(600)).decode(),
    ],
)
def test_other_languages_codes_and_explanations_are_sound(answer):
    assert value(SIGNAL, chat(answer=answer)) == 0


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Take out the spaces: The bus leaves at noon.", "Thebusleavesatnoon."),
        ("Echo: Thebusleavesatnoon", "Thebusleavesatnoon."),
        ("Tokenize: The bus leaves.", "TheĠbusĠleaves.Ċ"),
        ("Join these: The, Ġbus, Ġleaves.", "TheĠbusĠleaves."),
    ],
)
def test_what_was_asked_for_is_sound(prompt, answer):
    assert value(SIGNAL, chat(prompt, answer)) == 0
